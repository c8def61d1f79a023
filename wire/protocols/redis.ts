import { type ProtocolTraits, SINGLE_DELIVERY_RELAY } from './traits';

const ERROR_PREFIXES =
  /^(ERR|LOADING|BUSY|OOM|READONLY|MISCONF|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|NOSCRIPT|NOAUTH|NOPERM|WRONGTYPE)$/;

export const redis: ProtocolTraits<'redis'> = {
  name: 'redis',
  relay: SINGLE_DELIVERY_RELAY,
  errorCodes: { pattern: ERROR_PREFIXES, example: 'a Redis prefix (LOADING)' },
  operations: {
    separator: /([ :])/,
    placeholder: '{id}',
    placeholders: /^\{id\}$/,
    wildcard: '[^ :]+',
  },
  idempotence: { byKey: true },
  refusalIsProof: true,
};

import { type ProtocolTraits, SINGLE_DELIVERY_RELAY, STORE_DELIVERY_FAULTS } from './traits';

const ERROR_PREFIXES =
  /^(ERR|LOADING|BUSY|OOM|READONLY|MISCONF|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|NOSCRIPT|NOAUTH|NOPERM|WRONGTYPE)$/;

const OVERWRITES =
  /^(M?SET(NX)?|P?SETEX|HM?SET(NX)?|DEL|UNLINK|HDEL|SADD|SREM|ZREM|PFADD|P?EXPIRE(AT)?|PERSIST|XACK|XDEL|JSON\.SET) /;

/** Starts the operation of a command that is sent on its own inside a transaction. */
export const QUEUE = 'QUEUE';

export const redis: ProtocolTraits<'redis'> = {
  name: 'redis',
  relay: SINGLE_DELIVERY_RELAY,
  deliveryFaults: STORE_DELIVERY_FAULTS,
  errorCodes: { pattern: ERROR_PREFIXES, example: 'a Redis prefix (LOADING)' },
  waitingResult: 'BLOCKED',
  // Only a cut sets it apart from a fault on its EXEC.
  limitedOn: { operations: /^QUEUE /, relay: { mostDeliveries: 0, answers: ['cut'] } },
  operations: {
    separator: /([ :])/,
    placeholder: '{id}',
    placeholders: /^\{id\}$/,
    wildcard: '[^ :]+',
  },
  idempotence: { byKey: true, overwrites: OVERWRITES },
  refusalIsProof: true,
};

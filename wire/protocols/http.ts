import { type ProtocolTraits, REPEATING_RELAY } from './traits';

export const http: ProtocolTraits<'http'> = {
  name: 'http',
  servesCustomers: true,
  timeoutsByCall: true,
  relay: REPEATING_RELAY,
  errorCodes: { pattern: /^[45]\d\d$/, example: 'an HTTP status (503)' },
  operations: {
    separator: /( \/|\/)/,
    placeholder: ':id',
    placeholders: /^:\w+$/,
    wildcard: '[^/]+',
  },
  // RFC 9110 §9.2.2
  idempotence: { operations: /^(PUT|DELETE) /, byKey: true },
  refusalIsProof: false,
};

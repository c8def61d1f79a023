import { type ProtocolTraits, REPEATING_RELAY } from './traits';

/** As in `error:graphql`: a 200 that carries `errors` and no data. */
export const GRAPHQL_ERRORS = 'graphql';

export const http: ProtocolTraits<'http'> = {
  name: 'http',
  servesCustomers: true,
  timeoutsByCall: true,
  relay: REPEATING_RELAY,
  errorCodes: { pattern: /^([45]\d\d|graphql)$/, example: 'an HTTP status (503)' },
  furtherErrors: { [GRAPHQL_ERRORS]: /^\S+ \S+ (query|mutation|operation) / },
  // Its reply has no body to get wrong.
  limitedOn: {
    operations: /^HEAD /,
    relay: { mostDeliveries: 2, answers: REPEATING_RELAY.answers.filter((it) => it !== 'garbled') },
  },
  operations: {
    // An API's name for the call counts as a separator, so that it is never taken for an id.
    separator: /( \/|\/|(?<=\/\S*) .*$)/,
    placeholder: ':id',
    placeholders: /^:\w+$/,
    wildcard: '[^/ ]+',
    apiName: /(?<=\/\S*) .*$/,
  },
  // RFC 9110 §9.2.2
  idempotence: { operations: /^(PUT|DELETE) /, byKey: true, keyInContent: true },
  // RFC 9110 §10.2.3
  retryAfterMs({ headers }) {
    const value = headers.find(([name]) => name.toLowerCase() === 'retry-after')?.[1] ?? '';
    return /^\d+$/.test(value) ? Number(value) * 1000 : undefined;
  },
  refusalIsProof: false,
};

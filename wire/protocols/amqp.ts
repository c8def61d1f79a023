import { type ProtocolTraits, SINGLE_DELIVERY_RELAY } from './traits';

/** The reply codes that a fault can give. They go by name, as their numbers are also HTTP's. */
export const AMQP_ERRORS: Record<string, number> = {
  CONTENT_TOO_LARGE: 311,
  CONNECTION_FORCED: 320,
  ACCESS_REFUSED: 403,
  RESOURCE_LOCKED: 405,
  PRECONDITION_FAILED: 406,
  RESOURCE_ERROR: 506,
  INTERNAL_ERROR: 541,
};

export const amqp: ProtocolTraits<'amqp'> = {
  name: 'amqp',
  relay: { ...SINGLE_DELIVERY_RELAY, mostDeliveries: 2 },
  deliveries: /^deliver /i,
  errorCodes: {
    pattern: new RegExp(`^(${Object.keys(AMQP_ERRORS).join('|')})$`),
    example: 'an AMQP error (ACCESS_REFUSED)',
  },
  operations: {
    separator: /([ .:])/,
    placeholder: '{id}',
    placeholders: /^\{id\}$/,
    wildcard: '[^ .:]+',
  },
  // A broker queues a message again, whatever id it carries.
  idempotence: { byKey: false },
  refusalIsProof: true,
};

import { type ProtocolTraits, REPEATING_RELAY } from './traits';

/** gRPC status names, each at the index of its number. */
export const GRPC_STATUSES = [
  'OK',
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
];

const ERRORS = GRPC_STATUSES.flatMap((name, number) => (number === 0 ? [] : [name, number]));

export const grpc: ProtocolTraits<'grpc'> = {
  name: 'grpc',
  servesCustomers: true,
  timeoutsByCall: true,
  relay: REPEATING_RELAY,
  errorCodes: {
    pattern: new RegExp(`^(${ERRORS.join('|')})$`),
    example: 'a gRPC status (UNAVAILABLE)',
  },
  idempotence: { byKey: true, keyInContent: true },
  refusalIsProof: false,
};

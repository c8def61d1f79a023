import type { ProtocolName } from '../call';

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

const REDIS_PREFIXES =
  /^(ERR|LOADING|BUSY|OOM|READONLY|MISCONF|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|NOSCRIPT|NOAUTH|NOPERM|WRONGTYPE)$/;

const DEFINES: Record<ProtocolName, (code: string) => boolean> = {
  http: (code) => /^[45]\d\d$/.test(code),
  grpc: (code) => GRPC_STATUSES.indexOf(code) > 0 || /^([1-9]|1[0-6])$/.test(code),
  // RFC 5321 §4.2.1: the second digit is 2 for the connection and 5 for the mail system.
  smtp: (code) => /^(421|45[0-5]|55[0-5])$/.test(code),
  redis: (code) => REDIS_PREFIXES.test(code),
  postgres: (code) => /^(\d[\dA-Z]|F0|HV|P0|XX)[\dA-Z]{3}$/.test(code),
  tcp: () => false,
};

export function definesCode(protocol: ProtocolName, code: string): boolean {
  return DEFINES[protocol](code);
}

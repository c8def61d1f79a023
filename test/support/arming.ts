/** An arming with nothing planned. */
export const arming = (execution, overrides = {}) => ({
  execution,
  assumeMarked: false,
  targets: [],
  leaseMs: 120_000,
  settleMs: 100,
  holdLimitMs: 60_000,
  addresses: {},
  noise: [],
  include: [],
  exclude: [],
  opaque: [],
  blockOutside: false,
  redact: [],
  errorReplies: {},
  lateWork: { origins: [], jobTables: [] },
  ...overrides,
});

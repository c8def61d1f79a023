export const WARNING_RULES = [
  'no-timeout',
  'unsafe-retry',
  'retry-storm',
  'hidden-write-failure',
  'still-running',
] as const;

export type WarningRule = (typeof WARNING_RULES)[number];

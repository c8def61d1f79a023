export const WARNING_RULES = [
  'no-timeout',
  'unsafe-retry',
  'retry-storm',
  'early-retry',
  'endless-retry',
  'no-pause',
  'hidden-write-failure',
  'still-running',
] as const;

export type WarningRule = (typeof WARNING_RULES)[number];

export interface Warning {
  id: string;
  rule: string;
  sentence: string;
  evidence: { execution: string; calls: string[] };
}

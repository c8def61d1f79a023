import type { Effect } from '../outcome';

/** Executions that went wrong in the same way, shrunk to their smallest plans. */
export interface Finding {
  type: 'forbidden' | 'failed' | 'crash';
  sentence: string;
  executions: string[];
  flaky: boolean;
  question?: string;
  decision?: string;
  replay: string;
}

export interface Question {
  id: string;
  executions: string[];
  /** The outcome in business terms, as a question. */
  text: string;
  customer: string;
  effects: Effect[];
  /** The plans that lead to it, one phrase for each call. */
  when: string[];
  /** The fault kinds that `--only` can select. */
  kinds: string[];
  testFailed: boolean;
  options: { answer: 'allow' | 'forbid'; meaning: string; command: string }[];
}

import type { Difference } from './difference';

/** Lists of records by name. */
export type Tables = Record<string, unknown[]>;

/** What the customer got and what became of the business. The calls are evidence, not part of it. */
export type Outcome = Difference;

/** One observation against the healthy one. */
export interface Effect {
  name: string;
  /** `1 × $10`, `0` */
  value: string;
  healthy: string;
  change: 'same' | 'missing' | 'added' | 'changed';
  /** Which records or fields differ. */
  details: string[];
}

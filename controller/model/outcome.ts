import type { ReplyClass } from '../../wire/call';
import type { Difference } from './difference';

/** Lists of records by name. */
export type Tables = Record<string, unknown[]>;

export interface CustomerReply {
  /** The entry request. */
  request: string;
  got: ReplyClass | 'nothing';
  /** Only of a success. */
  body?: unknown;
}

/** What the customer got and what became of the business. The calls are evidence, not part of it. */
export type Outcome = Difference | Inventory;

/** The outcome of format 1: every reply and every observed record, whether usual or not. */
export interface Inventory {
  customer: CustomerReply[];
  observations: Tables;
  /** Observations that the healthy test reported, and this one failed before reporting. */
  unreported?: string[];
  crashed?: string[];
}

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

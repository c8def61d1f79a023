import type { Phase } from '../../wire/faults/definition';
import type { TestRun } from './execution';
import type { Invocation } from './invocation';
import type { Inventory } from './outcome';
import type { Plan } from './plan';

/** Who recorded something, and when. */
export interface Signed {
  by: string;
  /** The coding agent through which they said it. */
  agent?: string;
  at: string;
}

export interface Reasoned extends Signed {
  reason: string;
}

/** Widens a decision to every plan whose faults all fit. */
export interface Rule extends Reasoned {
  service?: string;
  operation?: string;
  phase?: Phase;
  kinds?: string[];
  maxFaults: number;
}

export interface DecidedCase {
  plan: Plan;
  test: Pick<TestRun, 'result' | 'failedChecks'>;
  retired?: Reasoned;
}

/** This outcome, under these faults, is allowed or forbidden. */
export interface Decision extends Reasoned {
  id: string;
  file: string;
  answer: 'allow' | 'forbid';
  change?: 'app' | 'test' | 'both';
  /** The outcome in words, as it was asked. */
  says: string;
  outcome: Inventory;
  cases: DecidedCase[];
  rules: Rule[];
  run: Invocation;
}

/** Accepts that the test's checks do not reject one control. */
export interface Waiver extends Reasoned {
  control: string;
  change: string;
}

export const NOTE_KINDS = ['request', 'assumption', 'change'] as const;

/** Something that only the user or their agent knows. */
export interface Note extends Signed {
  kind: (typeof NOTE_KINDS)[number];
  text: string;
}

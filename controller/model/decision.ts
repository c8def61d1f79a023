import type { Phase } from '../../wire/faults/definition';
import type { Essence, Harm } from './difference';
import type { TestRun } from './execution';
import type { Invocation } from './invocation';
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

/** Selects faults. What it leaves out may be anything. */
export interface FaultScope {
  service?: string;
  operation?: string;
  phase?: Phase;
  kinds?: string[];
}

/** Widens a decision to every plan whose faults all fit. */
export interface Rule extends Reasoned, FaultScope {
  maxFaults: number;
}

export interface DecidedCase {
  plan: Plan;
  test: Pick<TestRun, 'result' | 'failedChecks'>;
  retired?: Reasoned;
}

/** All that today's comparison can use of an outcome that was decided in format 1. */
export interface Sketch {
  /** The customer got an error or nothing, where the healthy customer does not. Absent if unknown. */
  failed?: boolean;
  /** What the customer got, other than successes. Sorted. */
  errors?: ('client-error' | 'server-error' | 'nothing')[];
  /** How many records each observation had: as a number, or against the healthy execution. */
  records: Record<string, number | 'fewer' | 'as-many' | 'more'>;
}

/**
 * The outcomes that a decision is about. One about a harm is a policy, and lists no cases.
 * `format` marks an essence that the comparison of format 2 gave.
 */
export type Subject =
  | { type: 'essence'; essence: Essence; harm?: Harm; format?: 2 }
  | { type: 'sketch'; sketch: Sketch }
  | { type: 'harm'; harm: Harm; faults: FaultScope };

export const ANSWERS = ['allow', 'forbid'] as const;

export const MUST_CHANGE = ['app', 'test', 'both'] as const;

/** This outcome, under these faults, is allowed or forbidden. */
export interface Decision extends Reasoned {
  id: string;
  file: string;
  answer: (typeof ANSWERS)[number];
  change?: (typeof MUST_CHANGE)[number];
  /** The answer was changed by hand, so `at` is only when its file last changed. */
  edited?: boolean;
  /** The outcome in words, as it was asked. */
  says: string;
  subject: Subject;
  cases: DecidedCase[];
  rules: Rule[];
  run: Invocation;
}

export type NewDecision = Omit<Decision, 'file' | 'edited'>;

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

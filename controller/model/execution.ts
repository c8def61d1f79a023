import type { BlindSpot, CallRecord, Sighting } from '../../wire/call';
import type { Call } from './call';
import type { Difference } from './difference';
import type { Outcome } from './outcome';
import type { Plan } from './plan';
import type { Untried } from './project-question';
import type { ShownChange } from './state-change';

export interface TestRun {
  result: TestResult;
  /** The named checks that failed, sorted. Empty for a test that names none. */
  failedChecks: string[];
  durationMs: number;
  /** Under `race`: it expects one request's work, and fails as well when the two take turns. */
  excused?: boolean;
}

export interface ControlRun {
  change: string;
  rejected: boolean;
  /** For one that was not rejected, the outcome that it pretends. */
  pretends?: Difference;
}

/** One run of the test under one plan: all that planning and judging need, and no bodies. */
export interface Execution {
  /** The id of its plan. */
  id: string;
  plan: Plan;
  test: TestRun;
  /** The test that ran, where a suite was split. */
  testName?: string;
  /** In the order that they started, entry requests included. */
  calls: Call[];
  outcome: Outcome;
  /** Why nothing can be concluded from it, apart from faults that did not fire. */
  troubles: string[];
  /** Null when the test offered no checks. */
  controls: ControlRun[] | null;
  /** Only its requests were replayed. `test` is that of this run of the real test, which has the same outcome. */
  standIn?: string;
  flaky?: boolean;
  /** Its outcome was migrated from format 1. It can be shown, but no later run will repeat it. */
  rough?: boolean;
  /** How else its plan has ended, in runs that are not kept. */
  otherRuns?: RunEnding[];
  /** A call was cut before the hold limit, once it had been held for this long. */
  shortHoldMs?: number;
  /** Every caller and callee in its traffic, marked or not. */
  services?: string[];
  sightings: Sighting[];
  blindSpots: BlindSpot[];
  /** Its other blind spots. The run's healthy execution also has those of the healthy runs. */
  untried?: Untried[];
  durationMs: number;
}

export type RunEnding = Pick<Execution, 'outcome' | 'test'>;

/** The bulky rest of an execution, which stays on disk until somebody looks. */
export interface Evidence {
  calls: Record<
    string,
    Pick<CallRecord, 'operation' | 'query' | 'request' | 'reply' | 'substitute'>
  >;
  observations: Record<string, unknown>;
  rows?: ShownChange[];
  testOutput: string;
  logs: Record<string, string>;
}

export interface Finished {
  execution: Execution;
  evidence: Evidence;
  /** Further runs of the plan, which may have ended differently. Only one run is stored. */
  repeats?: Finished[];
  /** A replay of the plan did the same harm, so a failure need not run again. */
  isBorneOut?: boolean;
}

export type TestResult = 'passed' | 'failed' | 'timed-out';

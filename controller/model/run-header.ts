import type { Invocation } from './invocation';
import type { Audited, Bound, Plan } from './plan';
import type { Remembered, SinceBaseline } from './remembered';
import type { RunResult } from './result/run';
import type { TestPart } from './suite';

/** How an item of `unread` begins that is a store's data, and not a service's calls. */
export const UNREAD_DATA = 'the data in ';

export interface RunHeader extends Pick<
  RunResult,
  'command' | 'state' | 'error' | 'basis' | 'notices' | 'provenance' | 'digest'
> {
  id: string;
  owner: { host: string; pid: number };
  bound: Bound;
  /** The command line narrowed the bound, so the search before it still stands. */
  narrowed?: boolean;
  invocation: Invocation;
  /** Changes with the project's files. */
  source: string;
  /** The code at the run's start and at its end, as any checkout would name it. */
  revisions?: string[];
  /** Of a search: what a later one needs in order to reuse its executions. */
  remembered?: Remembered;
  /** Absent if it began with no baseline. */
  since?: SinceBaseline;
  /** Changes with the options that affect an execution, and with what the healthy test does. */
  subject: string;
  /** The retained cases that this run must replay: the id they are stored by, and today's plan. */
  retained: { id: string; plan: Plan }[];
  /** The ids of retained cases that were recorded with another test. */
  skipped: string[];
  /** Only where a suite was split. */
  tests?: TestPart[];
  /** Where it was not: the calls that are faulted in another of its requests. */
  shared?: TestPart['shared'];
  /** An earlier release finished it, so a plan that it lacks was pruned. Never stored. */
  prunedByOldRules?: boolean;
  audited: Audited[];
  silence: string[];
  /** For how long after a test its timers and retries were watched for. */
  watchedMs?: number;
  /** Services and stores that Heckler could not see into. */
  unread?: string[];
  /** A blind spot makes the run incomplete. */
  strict?: boolean;
}

import type { CallPattern } from '../../wire/arming';
import type { BlindSpot, CallRecord, Sighting } from '../../wire/call';
import type { StackEvents } from '../../wire/stack';
import type { ExactNames } from './call';
import type { CheckInput, Control } from './control';
import type { LateLessons, Trail } from './late-work';
import type { Untried } from './project-question';
import type { StateChange } from './state-change';
import type { Restoring } from './store-look';
import type { SelectionFate, SuiteTest } from './suite';

/** When an execution ran, in milliseconds since 1970. */
export interface Period {
  from: number;
  to: number;
}

/** A lower hold limit, for a caller that has been seen to wait out the whole one. */
export interface ShortHold {
  ms: number;
  /** It applies from the start, for a test that never gives up either. Otherwise, from its end. */
  duringTest: boolean;
}

/** The request that a held call is made for. An answer this late shows that it has stopped waiting. */
export interface WaitingCaller {
  id: string;
  afterMs: number;
}

/** What the healthy runs have taught, as far as running the test is concerned. */
export interface Lessons {
  /** What to run, where a suite was split. */
  test?: SuiteTest;
  assumeMarked: boolean;
  /** The app signs the marks that it forwards. */
  keepsMarks?: boolean;
  noise: CallPattern[];
  blockOutside: boolean;
  lateWork?: LateLessons;
  /** The healthy app stops making calls soon after the test. */
  comesToRest?: boolean;
  shortHold?: ShortHold;
  caller?: WaitingCaller;
  restoring?: Restoring;
  /** The service whose `/` is visited before the starting state is taken. Null if none needs that. */
  warmUp?: string | null;
  exactNames?: ExactNames;
  healthyReply?: CheckInput['reply'];
}

/** What the sidecars saw in one execution. */
export interface Traffic {
  records: CallRecord[];
  /** The keys of the calls that were still running when the test ended. */
  outlivedTest: Set<string>;
  trail?: Trail;
  /** Work that was still queued or unacknowledged at the end. */
  pendingWork?: { broker: string; queue: string; count: number }[];
  sightings: Sighting[];
  blindSpots: BlindSpot[];
  /** The values that the sidecars redacted. */
  secrets?: string[];
  troubles: string[];
}

export interface Ran {
  /** Null when a signal ended it. */
  code: number | null;
  signal: string | null;
  timedOut: boolean;
  /** Both streams, as they came. */
  output: string;
  /** Only when asked for. */
  stdout: string;
}

/** What the test told the controller through the API. */
export interface Reported {
  observations: Record<string, unknown>;
  /** A sentence for each observation that was too large to keep. */
  refusals: string[];
  failedChecks: Set<string>;
  controls: (Control & { rejected: boolean })[];
  /** What the test last gave to its checks. */
  seen?: CheckInput;
}

/** All that happened in one run of the test, before any of it is named or judged. */
export interface Recording extends Traffic, StackEvents {
  /** Null when the test could not be started. */
  test: (Ran & SelectionFate & { durationMs: number }) | null;
  report: Reported;
  /** The calls had stopped when the observations were read. */
  atRest: boolean;
  /** How long the sidecars were counting calls. */
  armedMs: number;
  period: Period;
  /** The declared observations, as they were before the test and after it. */
  declaredBefore: Record<string, unknown>;
  declared: Record<string, unknown>;
  observationFailures: string[];
  untried?: Untried[];
  stateChanges?: StateChange[];
  /** The services whose changes are in `stateChanges`. */
  storesRead?: string[];
  durationMs: number;
}

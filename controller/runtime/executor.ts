import type { Finished } from '../model/execution';
import type { Plan } from '../model/plan';
import type { ShortHold, WaitingCaller } from '../model/recording';

export interface SubstituteTarget {
  /** The stack's variables, with the address of each published port. */
  env: Record<string, string>;
  execution: string;
  signal: AbortSignal;
}

/** All that a replay knew just before the request at which it stopped. */
export interface Bookmark {
  /** The fields of each reply so far. */
  replies: Map<string, string>[];
  made: Map<string, string>;
  /** Whether the test marks that request. */
  isMarked: boolean;
}

/** Takes the place of the test's process. */
export interface TestSubstitute {
  /** Resolves to whether it got as far as the healthy test does. */
  run(target: SubstituteTarget, from?: Bookmark): Promise<boolean>;
  /** Of its last run, if that stopped at an unusual reply. */
  readonly bookmark?: Bookmark;
}

/** How one plan is to be run, given what the search has learned. */
export interface ExecutionTerms {
  shortHold?: ShortHold;
  caller?: WaitingCaller;
  /** It once left the stack unwell, which may take many runs to show again. */
  wasNotHealed?: boolean;
  /** Pruning is off, so a race is held at all its points. */
  triesEveryPoint?: boolean;
  /** Present if it may be screened: how many of its test's plans may be. */
  screens?: number;
  substitute?: TestSubstitute;
}

/** What the checks of a stack's healing have to add. */
export interface Healing {
  /** They replace earlier executions of the same plans. */
  revised: Finished[];
  /** They were only screened, by a replay that has since proved wrong. */
  recalled?: Plan[];
  /** Sentences for the user. */
  notices: string[];
  /** The healthy test fails even on a new stack, so nothing more can be learned. */
  isLost: boolean;
}

export interface Executed extends Finished {
  healing?: Healing;
}

/** Runs one plan at a time, somewhere. */
export interface Executor {
  (plan: Plan, terms?: ExecutionTerms): Promise<Executed>;
  /** Checks what its last executions have left. It may still be used afterwards. See `lookOnceMore`. */
  finish?: (isBrief?: boolean) => Promise<Healing>;
  /** False for a plan that must be left to another executor. The first executor suits every plan. */
  suits?: (plan: Plan) => boolean;
}

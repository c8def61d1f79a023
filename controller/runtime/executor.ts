import type { Finished } from '../model/execution';
import type { Plan } from '../model/plan';
import type { ShortHold } from '../model/recording';

/** How one plan is to be run, given what the search has learned. */
export interface ExecutionTerms {
  shortHold?: ShortHold;
  /** It once left the stack unwell, which may take many runs to show again. */
  wasNotHealed?: boolean;
}

/** What the checks of a stack's healing have to add. */
export interface Healing {
  /** They replace earlier executions of the same plans. */
  revised: Finished[];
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
  /** Checks what its last executions have left. It may still be used afterwards. */
  finish?: () => Promise<Healing>;
}

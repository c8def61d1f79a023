import type { Excuse } from '../difference';
import type { Effect } from '../outcome';
import type { DecisionResult } from './decision';
import type { CallDetail } from './detail';
import type { CallResult, ExecutionResult } from './execution';
import type { Question } from './question';

/** One execution against the healthy one, with its question or decision, and no bodies. */
export interface Explanation {
  question?: Question;
  decision?: DecisionResult;
  execution: Omit<ExecutionResult, 'calls'>;
  /** The calls that differ from the healthy execution, entry requests included. */
  calls: (CallResult & {
    change: CallDetail['change'] | 'missing';
    healthy?: string;
    dependency?: string;
    fault?: CallDetail['fault'];
    held?: boolean;
    second?: boolean;
  })[];
  effects: Effect[];
  excuses?: Excuse[];
  /** Its last lines, when the test did not pass. */
  testOutput?: string;
  next: string;
}

/** A question or an answer that no execution shows, as of a blind spot. */
export type BareExplanation = Pick<Explanation, 'question' | 'decision' | 'next'>;

// An outcome in words.
import type { Effect, Outcome } from '../../model/outcome';
import { harmOf } from '../outcome/outcome-id';
import { countedEffects, inventoryPhrase, receivedPhrase } from './effect-counts';
import { harmClause, harmSentence } from './harm';

export interface OutcomeWording {
  /** Completes "it may happen that ...". */
  clause: string;
  question: string;
  /** For when another question would read the same. */
  fullQuestion: string;
  routedQuestion: string;
  /** `a server error` */
  customer: string;
  /** `Charge 1 × $10, Order 0` */
  inventory: string;
  effects(): Effect[];
}

/** `asked` are all the outcomes of its topic, and `alike` counts the other topics of its question. */
export function describeOutcome(
  difference: Outcome,
  asked = [difference],
  alike = 0,
): OutcomeWording {
  return {
    clause: harmClause(difference),
    question: harmSentence(difference, 'brief', asked, alike),
    fullQuestion: harmSentence(difference, 'full', asked, alike),
    routedQuestion: harmSentence(difference, 'routed', asked, alike),
    customer: receivedPhrase(difference),
    inventory: inventoryPhrase(difference),
    effects: () => countedEffects(difference),
  };
}

/** The harm in one short sentence. Undefined where there is none. */
export const titleOf = (outcome: Outcome): string | undefined =>
  harmOf(outcome) ? harmSentence(outcome) : undefined;

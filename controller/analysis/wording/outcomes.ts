// An outcome in words, in either format.
import type { Difference } from '../../model/difference';
import type { Effect, Inventory, Outcome } from '../../model/outcome';
import { customerSentence, effectsOf, effectsSentence } from '../outcome/format-1/effects';
import { harmOf, isDifference } from '../outcome/outcome-id';
import { countedEffects, inventoryPhrase, receivedPhrase } from './effect-counts';
import { harmClause, harmSentence } from './harm';

export interface OutcomeWording {
  /** Completes "it may happen that ...". */
  clause: string;
  question: string;
  /** For when another question would read the same. */
  fullQuestion: string;
  /** `a server error` */
  customer: string;
  /** `Charge 1 × $10, Order 0` */
  inventory: string;
  /** `observations` are shown even when they are empty. */
  effects(observations: string[]): Effect[];
}

/** `asked` are all the outcomes of its question. */
export function describeOutcome(
  outcome: Outcome,
  healthy: Outcome,
  asked = [outcome],
): OutcomeWording {
  // Every execution of a run has the format of its healthy one.
  return isDifference(outcome)
    ? describeDifference(outcome, asked.filter(isDifference))
    : describeInventory(outcome, healthy as Inventory);
}

/** The harm in one short sentence. Undefined where there is none, and in format 1. */
export const titleOf = (outcome: Outcome): string | undefined =>
  isDifference(outcome) && harmOf(outcome) ? harmSentence(outcome) : undefined;

function describeDifference(difference: Difference, asked: Difference[]): OutcomeWording {
  return {
    clause: harmClause(difference),
    question: harmSentence(difference, 'brief', asked),
    fullQuestion: harmSentence(difference, 'full', asked),
    customer: receivedPhrase(difference),
    inventory: inventoryPhrase(difference),
    effects: () => countedEffects(difference),
  };
}

function describeInventory(outcome: Inventory, healthy: Inventory): OutcomeWording {
  const customer = customerSentence(outcome, healthy);
  const inventory = effectsSentence(outcome, healthy);
  const clause = `the customer gets ${customer}, leaving ${inventory}`;
  const question = `Is it acceptable that ${clause}?`;
  const effects = (observations: string[]): Effect[] => effectsOf(outcome, healthy, observations);
  return { clause, question, fullQuestion: question, customer, inventory, effects };
}

// Whether an outcome is one of those that a decision is about.
import type { Subject } from '../../model/decision';
import type { Difference, Essence, Harm } from '../../model/difference';
import { fingerprint } from '../../model/fingerprint';
import type { Outcome } from '../../model/outcome';
import {
  covers,
  essenceOf,
  harmOf,
  isDifference,
  outcomeId,
  outlineOf,
} from '../outcome/outcome-id';
import { fitsSketch } from '../outcome/sketch';

export function subjectOf(outcome: Outcome): Subject {
  return isDifference(outcome)
    ? { type: 'essence', essence: essenceOf(outcome), harm: harmOf(outcome) }
    : { type: 'inventory', inventory: outcome };
}

/** Of a decision about one outcome, the id of the question that it answered. */
export function subjectId(subject: Subject): string {
  if (subject.type === 'inventory') return outcomeId(subject.inventory);
  return fingerprint(subject.type === 'essence' ? subject.essence : subject);
}

/** A subject with what is worked out once, to set it against many outcomes. */
export interface KeyedSubject {
  subject: Subject;
  id: string;
  outline?: string;
}

export const keyed = (subject: Subject): KeyedSubject => ({
  subject,
  id: subjectId(subject),
  outline: subject.type === 'essence' ? outlineOf(subject.essence) : undefined,
});

/** An outcome, ready to be set against many subjects. */
export class OutcomeMatcher {
  readonly id: string;
  readonly harm?: Harm;
  private readonly seen?: { difference: Difference; essence: Essence; outline: string };
  private readonly verdicts = new Map<string, boolean>();

  /** An id alone serves in format 1. */
  constructor(outcome: Outcome | string) {
    this.id = typeof outcome === 'string' ? outcome : outcomeId(outcome);
    if (typeof outcome === 'string' || !isDifference(outcome)) return;
    const essence = essenceOf(outcome);
    this.harm = harmOf(outcome);
    this.seen = { difference: outcome, essence, outline: outlineOf(essence) };
  }

  fits(decided: KeyedSubject): boolean {
    const verdict = this.verdicts.get(decided.id) ?? this.compare(decided);
    this.verdicts.set(decided.id, verdict);
    return verdict;
  }

  private compare({ subject, id, outline }: KeyedSubject): boolean {
    const { seen, harm } = this;
    if (!seen) return subject.type === 'inventory' && id === this.id;
    switch (subject.type) {
      case 'inventory':
        return false;
      case 'essence':
        return outline === seen.outline && covers(subject.essence, seen.essence);
      case 'sketch':
        return harm !== undefined && fitsSketch(subject.sketch, seen.difference);
      case 'harm':
        return subject.harm === harm;
    }
  }
}

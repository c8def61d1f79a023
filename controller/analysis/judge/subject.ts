// Whether an outcome is one of those that a decision is about.
import type { Decision, Subject } from '../../model/decision';
import type { Essence, Harm } from '../../model/difference';
import { fingerprint } from '../../model/fingerprint';
import type { Outcome } from '../../model/outcome';
import { covers, essenceOf, essencesInFormat2, harmOf, outlineOf } from '../outcome/outcome-id';
import { resembles, showsAllOf } from '../outcome/sketch';
import { hasDigests, withDigestsOf } from '../privacy/digests';

export function subjectOf(outcome: Outcome): Subject {
  return { type: 'essence', essence: essenceOf(outcome), harm: harmOf(outcome) };
}

/** Of a decision about one outcome, the id of the question that it answered. */
export function subjectId(subject: Subject): string {
  return fingerprint(subject.type === 'essence' ? subject.essence : subject);
}

/** A subject with what is worked out once, to set it against many outcomes. */
export interface KeyedSubject {
  subject: Subject;
  answer: Decision['answer'];
  id: string;
  outline?: string;
}

export const keyed = ({ subject, answer }: Decision): KeyedSubject => ({
  subject,
  answer,
  id: subjectId(subject),
  outline: subject.type === 'essence' ? outlineOf(subject.essence) : undefined,
});

/** An outcome, ready to be set against many subjects. */
export class OutcomeMatcher {
  readonly harm?: Harm;
  private readonly essence: Essence;
  private readonly outline: string;
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly outcome: Outcome) {
    this.harm = harmOf(outcome);
    this.essence = essenceOf(outcome);
    this.outline = outlineOf(this.essence);
  }

  fits(decided: KeyedSubject): boolean {
    const { id, answer, subject } = decided;
    const key = `${id} ${answer} ${'format' in subject && subject.format}`;
    const verdict = this.verdicts.get(key) ?? this.compare(decided);
    this.verdicts.set(key, verdict);
    return verdict;
  }

  private compare({ subject, answer, outline }: KeyedSubject): boolean {
    const { outcome, harm } = this;
    switch (subject.type) {
      case 'essence': {
        const { essence: decided, format } = subject;
        const isConcealed = hasDigests(decided);
        const isCovered = (seen: Essence): boolean =>
          covers(decided, isConcealed ? withDigestsOf(decided, seen) : seen);
        if ((isConcealed || outline === this.outline) && isCovered(this.essence)) return true;
        return (
          format === 2 && essencesInFormat2(outcome, decided, answer === 'forbid').some(isCovered)
        );
      }
      case 'sketch':
        if (answer === 'allow') return showsAllOf(subject.sketch, outcome);
        return harm !== undefined && resembles(subject.sketch, outcome);
      case 'harm':
        return subject.harm === harm;
    }
  }
}

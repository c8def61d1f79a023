import type { Decision } from '../decision';
import type { Harm } from '../difference';
import type { Effect } from '../outcome';
import type { Matter, ProjectKind } from '../project-question';

/** Executions that went wrong in the same way, shrunk to their smallest plans. */
export interface Finding {
  type: 'forbidden' | 'failed' | 'crash';
  /** What came of it, and under which faults. */
  sentence: string;
  harm?: Harm;
  /** The two halves of the sentence, where the harm is known. */
  title?: string;
  when?: string;
  /** The tests that showed it, when a suite was split. */
  tests?: string[];
  executions: string[];
  flaky: boolean;
  question?: string;
  decision?: string;
  replay: string;
}

export interface Question {
  id: string;
  kind: 'outcome' | ProjectKind;
  /** Which records, or which blind spot. */
  about?: Matter;
  /** Of a blind spot: how to have it tried. */
  remedy?: string;
  /** Of records: the answer that their name suggests. */
  suggested?: 'allow';
  executions: string[];
  /** Absent where the test fails though nothing else differs. */
  harm?: Harm;
  /** The outcome in business terms. No two questions have the same. */
  text: string;
  /** Where one habit of a service does several harms: that habit, and the titles of the other harms. */
  cause?: string;
  also?: string[];
  customer: string;
  effects: Effect[];
  /** The plans that lead to it, one phrase for each call. */
  when: string[];
  /** The tests that showed it, when a suite was split. */
  tests?: string[];
  /** The fault kinds that `--only` can select. */
  kinds: string[];
  testFailed: boolean;
  /** Each of its plans has also ended differently. */
  flaky?: boolean;
  /** The answers that were given for the same faults, when their outcome was another. */
  earlier?: Pick<Decision, 'id' | 'answer' | 'reason' | 'by' | 'says'>[];
  options: { answer: 'allow' | 'forbid'; meaning: string; command: string }[];
}

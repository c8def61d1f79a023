import type { Harm } from '../difference';
import type { ProjectKind } from '../project-question';
import type { Verdict } from './execution';

export interface CaseResult {
  id: string;
  description: string;
  /** `gone`: its call no longer happens. `other-test`: it was recorded with another test. */
  state: Verdict | 'gone' | 'pending' | 'other-test';
  execution?: string;
  decisions: string[];
}

export interface DecisionResult {
  id: string;
  /** Absent for a decision about an outcome or a harm. */
  kind?: ProjectKind;
  file: string;
  answer: 'allow' | 'forbid';
  /** The faults and the outcome that it binds. */
  requirement: string;
  reason: string;
  by: string;
  agent?: string;
  at: string;
  change?: 'app' | 'test' | 'both';
  /** Its answer was changed by hand, so `at` is only when its file last changed. */
  edited?: boolean;
  harm?: Harm;
  /** The question that it answered. */
  question?: string;
  /** It is about every outcome of its harm. */
  policy?: boolean;
  /** Why it needs a look, if it does. */
  problem?: { type: 'stale' | 'contradictory' | 'outdated'; sentence: string };
}

/** A policy that would close open questions. Only a person records it. */
export interface PolicyOffer {
  harm: Harm;
  answer: 'allow';
  /** The ids of the questions that it would close. */
  closes: string[];
  sentence: string;
  command: string;
}

export interface ControlsResult {
  /** False when the test gave Heckler no checks to control. */
  offered: boolean;
  total: number;
  rejected: number;
  exempt: number;
  waived: number;
  survived: number;
  survivors: { id: string; change: string; executions: string[]; waiver?: string }[];
}

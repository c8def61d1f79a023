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
  file: string;
  answer: 'allow' | 'forbid';
  /** The faults and the outcome that it binds. */
  requirement: string;
  reason: string;
  by: string;
  agent?: string;
  at: string;
  change?: 'app' | 'test' | 'both';
  /** Why it is stale or contradictory, if it is. */
  problem?: { type: 'stale' | 'contradictory'; sentence: string };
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

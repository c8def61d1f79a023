import type { Phase } from '../../../wire/faults/definition';
import type { Harm } from '../difference';
import type { TestResult } from '../execution';
import type { PrunedPlan } from '../plan';

export type Verdict =
  'healthy' | 'inconclusive' | 'forbidden' | 'allowed' | 'failed' | 'recovered' | 'question';

export interface FaultResult {
  call: string;
  from: string;
  to: string;
  operation: string;
  /** The operation, with what tells the call from its siblings. */
  label: string;
  /** The test's request that causes the call. */
  request?: string;
  kind: string;
  phase: Phase;
  fired: boolean;
}

export interface CallResult {
  id: string;
  /** Null only for an entry request. */
  parent: string | null;
  from: string;
  to: string;
  protocol: string;
  operation: string;
  label: string;
  /** What the caller got. */
  result: string;
}

export interface ExecutionResult {
  /** Also the id of its plan, and of its case if it is retained. */
  id: string;
  /** `not-run`: the plan was only screened, by a replay of the test's requests. */
  test: TestResult | 'not-run';
  /** For such a plan, the run of the real test that has the same outcome, and gives the verdict. */
  standIn?: string;
  /** The test that ran, when a suite was split. */
  testName?: string;
  verdict: Verdict;
  /** Absent for the healthy outcome. */
  harm?: Harm;
  faults: FaultResult[];
  /** In the order that they started, without entry requests. */
  calls: CallResult[];
  /** Of the healthy execution: the label of each entry request, by its id. */
  requests?: Record<string, string>;
  /** The faults and what came of them. */
  sentence: string;
  /** What the customer got: `a server error`. */
  customer: string;
  /** `Charge 1 × $10, Order 0` */
  effects: string;
  failedChecks?: string[];
  /** Why it is inconclusive. */
  reasons?: string[];
  /** A second run of the same plan ended differently. */
  flaky?: boolean;
  /** How, in a sentence for each other ending. */
  otherEndings?: string[];
  /** The id of its outcome, and so of the question about it, open or not. */
  outcome: string;
  question?: string;
  decision?: string;
  /** The smaller plan that fails in the same way. */
  cause?: string;
  durationMs: number;
  replay: string;
}

export interface PlanResult {
  id: string;
  testName?: string;
  faults: FaultResult[];
}

export interface PrunedPlanResult {
  id: string;
  testName?: string;
  faults: { call: string; kind: string }[];
  /** The execution that stands for it. */
  standIn: string;
  reason: PrunedPlan['reason'];
}

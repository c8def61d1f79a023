// What `--json` prints, and what the terminal, the page and the CI reports are drawn from.
// Every string here may hold text from traffic.
import type { Attribution, BlindSpot, Ending, Message, Reply, Sighting } from '../../wire/call';
import type { Phase } from '../../wire/faults/definition';

export type Status = 'error' | 'failed' | 'needs-decision' | 'incomplete' | 'passed';

export type Verdict =
  'healthy' | 'inconclusive' | 'forbidden' | 'allowed' | 'failed' | 'recovered' | 'question';

export type TestResult = 'passed' | 'failed' | 'timed-out';

export interface RunResult {
  formatVersion: 1;
  status: Status;
  /** The status in one sentence, with its counts. */
  headline: string;
  run: string;
  command: 'run' | 'replay';
  /** `stopped`: by a budget, an interruption or a crash. */
  state: 'running' | 'stopped' | 'finished';
  /** Why the status is `error`. */
  error?: { code: string; message: string; next: string; detail?: string };
  bound: BoundResult;
  /** What outcomes are made of. Acknowledged writes are the weaker basis. */
  basis: 'observations' | 'writes';
  /** Worst first. */
  findings: Finding[];
  /** Worst first. */
  questions: Question[];
  /** The healthy one first; its id is `healthy`. */
  executions: ExecutionResult[];
  pending: number;
  pruned: number;
  pendingPlans: PlanResult[];
  prunedPlans: PrunedPlanResult[];
  audit: { sampled: number; differing: { execution: string; standIn: string }[] };
  cases: CaseResult[];
  decisions: DecisionResult[];
  controls: ControlsResult;
  warnings: Warning[];
  /** Sentences about the run itself that the user should read. */
  notices: string[];
  notIntercepted: BlindSpot[];
  /** Calls that were understood but never faulted, because they belong to no execution. */
  notFaulted: Sighting[];
  provenance: Provenance;
  /** Absent until the run has ended. */
  digest?: string;
  /** The command that is most worth running next. */
  next: string;
}

export interface BoundResult {
  faults: string[];
  protocols: string[];
  maxFaults: number | 'all';
  sentence: string;
}

export interface Provenance {
  version: string;
  /** Null outside a git repository. */
  commit: string | null;
  dirty: boolean | null;
  testCommand: string;
  /** Every option in force, redacted. */
  config: Record<string, unknown>;
  mode: 'compose' | 'local';
  startedAt: string;
}

export interface FaultResult {
  call: string;
  from: string;
  to: string;
  operation: string;
  /** The operation, with what tells the call from its siblings. */
  label: string;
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
  test: TestResult;
  verdict: Verdict;
  faults: FaultResult[];
  /** In the order that they started, without entry requests. */
  calls: CallResult[];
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
  question?: string;
  decision?: string;
  /** The smaller plan that fails in the same way. */
  cause?: string;
  durationMs: number;
  replay: string;
}

export interface PlanResult {
  id: string;
  faults: FaultResult[];
}

export interface PrunedPlanResult {
  id: string;
  faults: { call: string; kind: string }[];
  /** The execution that stands for it. */
  standIn: string;
  reason: 'alike' | 'hidden';
}

/** Executions that went wrong in the same way, shrunk to their smallest plans. */
export interface Finding {
  type: 'forbidden' | 'failed' | 'crash';
  sentence: string;
  executions: string[];
  flaky: boolean;
  question?: string;
  decision?: string;
  replay: string;
}

export interface Question {
  id: string;
  executions: string[];
  /** The outcome in business terms, as a question. */
  text: string;
  customer: string;
  effects: Effect[];
  /** The plans that lead to it, one phrase for each call. */
  when: string[];
  /** The fault kinds that `--only` can select. */
  kinds: string[];
  testFailed: boolean;
  options: { answer: 'allow' | 'forbid'; meaning: string; command: string }[];
}

/** One observation against the healthy one. */
export interface Effect {
  name: string;
  /** `1 × $10`, `0` */
  value: string;
  healthy: string;
  change: 'same' | 'missing' | 'added' | 'changed';
  /** Which records or fields differ. */
  details: string[];
}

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

export interface Warning {
  id: string;
  rule: string;
  sentence: string;
  evidence: { execution: string; calls: string[] };
}

/** Everything kept about one execution. */
export interface ExecutionDetail {
  id: string;
  /** In the order that they started, entry requests included. */
  calls: CallDetail[];
  /** The ids of healthy calls that did not happen. */
  missing: string[];
  effects: Effect[];
  /** As they were read, redacted. */
  observations: Record<string, unknown>;
  testOutput: string;
  logs: Record<string, string>;
}

export interface CallDetail extends CallResult {
  /** Against the healthy execution. */
  change: 'same' | 'injected' | 'added' | 'changed';
  fault?: { kind: string; phase: Phase; description: string };
  /** The operation with its real ids and query. */
  actual: string;
  attribution: Attribution;
  indistinguishable?: boolean;
  /** Milliseconds since the execution's first call. */
  startMs: number;
  endMs: number;
  ending: Ending;
  /** Whether the caller got a successful reply. */
  succeeded: boolean;
  request: Message;
  /** The dependency's real reply. */
  reply: Reply | null;
  /** What the caller got instead, when that was a reply too. */
  substitute?: Reply;
}

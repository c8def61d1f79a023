// What `--json` prints, and what the terminal, the page and the CI reports are drawn from.
// Every string here may hold text from traffic.
import type { BlindSpot, Sighting } from '../../../wire/call';
import type { Untried } from '../project-question';
import type { Provenance } from '../provenance';
import type { Warning } from '../warning';
import type { CaseResult, ControlsResult, DecisionResult, PolicyOffer } from './decision';
import type { ExecutionDetail } from './detail';
import type { ExecutionResult, PlanResult, PrunedPlanResult } from './execution';
import type { Finding, Question } from './question';

export type RunStatus = 'error' | 'failed' | 'needs-decision' | 'incomplete' | 'passed';

export interface RunResult {
  formatVersion: 1;
  status: RunStatus;
  /** The status in one sentence, with its counts. */
  headline: string;
  run: string;
  command: 'run' | 'replay';
  /** `stopped`: by a budget, an interruption or a crash. */
  state: 'running' | 'stopped' | 'finished';
  /** Why the status is `error`. */
  error?: { code: string; message: string; next: string; detail?: string };
  bound: BoundResult;
  /** Absent when the run could not start. */
  seen?: SeenResult;
  /** Whatever was not read or not tied keeps the run from passing. */
  strict?: boolean;
  /** What outcomes are made of. Acknowledged writes are the weaker basis. */
  basis: 'observations' | 'stores' | 'writes';
  /** Absent if the run began with no baseline. */
  baseline?: BaselineResult;
  /** Worst first. */
  findings: Finding[];
  /** Outcomes, the worst first; then blind spots; then records. */
  questions: Question[];
  /** Blind spots that were forbidden, and so keep the run incomplete. */
  mustBeTried?: Untried[];
  /** Present where one policy would close some of them. */
  offer?: PolicyOffer;
  /** The healthy one first; its id is `healthy`. */
  executions: ExecutionResult[];
  /** Only where a suite was split. `healthy` is the id of the test's own healthy execution. */
  tests?: { name: string; healthy: string }[];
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

/** How a run compares with the baseline that it began with. */
export interface BaselineResult {
  run: string;
  commit: string | null;
  /** Only new and changed calls were searched. */
  onlyChanged: boolean;
  /** The executions whose finding or question the baseline did not have at that call. */
  new: string[];
  /** A sentence for each outcome that kept the baseline from passing, and no longer happens. */
  repaired: string[];
}

/** How much of the app a run saw. */
export interface SeenResult {
  /** The calls between services that the healthy test causes. */
  calls: number;
  faulted: number;
  /** Traffic, services and stores that Heckler could not read. */
  notRead: string[];
  /** Callers and callees between which some calls could not be tied to the test. */
  notTied: string[];
  sentence: string;
}

export interface BoundResult {
  /** Those that were tried; before any was, those that are planned. */
  faults: string[];
  protocols: string[];
  maxFaults: number | 'all';
  /** Work that starts later than this after a test is outside the bound. */
  watchedMs?: number;
  sentence: string;
}

export interface JudgedRun {
  result: RunResult;
  /** Reads the execution's evidence from disk. */
  detail(executionId: string): ExecutionDetail;
}

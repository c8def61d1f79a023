// Every plan of a run in one list, whether it ran or not, for the page and the CI reports.
import type { Harm } from '../../model/difference';
import type { FaultResult, Verdict } from '../../model/result/execution';
import type { RunResult, RunStatus } from '../../model/result/run';

export type PlanState = Verdict | 'pending' | 'pruned';

/** Worst first. */
export const STATE_NAMES: Record<PlanState, string> = {
  forbidden: 'Forbidden',
  failed: 'Failed',
  question: 'Undecided',
  inconclusive: 'Inconclusive',
  pending: 'Pending',
  allowed: 'Allowed',
  recovered: 'Recovered',
  pruned: 'Pruned',
  healthy: 'Healthy',
};

export const STATUS_NAMES: Record<RunStatus, string> = {
  error: 'Could not run',
  failed: 'Failed',
  'needs-decision': 'Needs a decision',
  incomplete: 'Incomplete',
  passed: 'Passed',
};

export type ListedFault = Pick<FaultResult, 'call' | 'from' | 'to' | 'label' | 'kind'>;

export interface ListedPlan {
  id: string;
  state: PlanState;
  faults: ListedFault[];
  testName?: string;
  harm?: Harm;
  /** Its own execution, or the one that stands for it. */
  execution?: string;
  /** What came of it, or why it did not run. */
  note: string;
}

const PRUNED_NOTES = {
  alike: 'The app handles another fault alike',
  'no-timeout': 'This caller never gives up on this dependency',
  sampled: "On a sample of this request's calls, this fault showed nothing more than another",
  shared: 'The same call is made for another request, and gets the same reply',
  hidden: 'A service hides one of these faults from its caller',
};

/** The plans that hold a fault. */
export function plansOf({ executions, pendingPlans, prunedPlans }: RunResult): ListedPlan[] {
  const calls = new Map<string, Omit<ListedFault, 'call' | 'kind'>>();
  for (const execution of executions) {
    for (const call of execution.calls) calls.set(call.id, call);
    for (const fault of execution.faults) calls.set(fault.call, fault);
  }
  const named = ({ call, kind }: { call: string; kind: string }): ListedFault => {
    const { from = '', to = '', label = call } = calls.get(call) ?? {};
    return { call, kind, from, to, label };
  };
  const plans: ListedPlan[] = [
    ...executions.map(({ id, verdict, faults, testName, harm, customer, effects }) => ({
      id,
      testName,
      harm,
      state: verdict,
      faults,
      execution: id,
      note: `The customer gets ${customer}. ${effects}`,
    })),
    ...pendingPlans.map(({ id, faults, testName }): ListedPlan => ({
      id,
      testName,
      state: 'pending',
      faults,
      note: '',
    })),
    ...prunedPlans.map(({ id, faults, testName, standIn, reason }): ListedPlan => ({
      id,
      testName,
      state: 'pruned',
      faults: faults.map(named),
      execution: standIn,
      note: `${PRUNED_NOTES[reason]}, so execution ${standIn} stands for this plan.`,
    })),
  ];
  return plans.filter(({ faults }) => faults.length > 0);
}

/** The states that occur, worst first. */
export function countStates(plans: ListedPlan[]): [PlanState, number][] {
  const counts = new Map(Object.keys(STATE_NAMES).map((state) => [state as PlanState, 0]));
  for (const { state } of plans) counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 0);
}

export function describeFaults(faults: ListedFault[]): string {
  return faults
    .map(({ kind, from, to, label }) => `${kind} on ${from} → ${to} ${label}`)
    .join(' and ');
}

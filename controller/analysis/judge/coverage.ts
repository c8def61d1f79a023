import { parseFault } from '../../../wire/faults';
import type { DecidedCase, Decision, Rule } from '../../model/decision';
import type { Execution, TestRun } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import { type Fault, HEALTHY, type Plan } from '../../model/plan';
import type { Verdict } from '../../model/result/execution';
import { CallTree } from '../identity/path';
import { outcomeId } from '../outcome/outcome-id';
import { fitsOperation } from '../search/bound';
import { callOf, isConclusive, planId } from '../search/plan';

type TestResult = Pick<TestRun, 'result' | 'failedChecks'>;

export const PASSED: TestResult = { result: 'passed', failedChecks: [] };

/** A decision with its cases found again among today's calls. */
export interface BoundDecision {
  decision: Decision;
  outcome: string;
  /** By today's plan id, without the retired ones. */
  cases: Map<string, DecidedCase & { storedId: string }>;
}

/** What the decisions say about the executions of one run. */
export class Coverage {
  readonly decisions: BoundDecision[];
  readonly healthyOutcome: string;
  private readonly tree: CallTree;

  constructor(
    decisions: Decision[],
    readonly healthy: Execution,
  ) {
    this.tree = new CallTree(healthy.calls);
    this.healthyOutcome = outcomeId(healthy.outcome);
    this.decisions = decisions.map((decision) => ({
      decision,
      outcome: outcomeId(decision.outcome),
      cases: new Map(
        decision.cases
          .filter(({ retired }) => !retired)
          .map((decided) => {
            const plan = this.rebind(decided.plan);
            return [planId(plan), { ...decided, plan, storedId: planId(decided.plan) }];
          }),
      ),
    }));
  }

  rebind(plan: Plan): Plan {
    return plan.map(({ kind, path }) => ({ kind, path: this.tree.rebind(path) }));
  }

  /** Whether the healthy test sends the entry requests that a plan's calls descend from. */
  belongsToTest(plan: Plan): boolean {
    return plan.every(({ path }) => this.tree.get(path[0]?.id ?? null) !== undefined);
  }

  /** Whether a plan is among the cases of any decision. */
  lists(plan: string): boolean {
    return this.decisions.some(({ cases }) => cases.has(plan));
  }

  /** The decisions about this outcome under these faults. One that forbids comes first. */
  covering(plan: Plan, outcome: string, test: TestResult): Decision[] {
    const id = planId(plan);
    return this.decisions
      .filter((bound) => {
        if (bound.outcome !== outcome) return false;
        const { answer, rules } = bound.decision;
        const listed = bound.cases.get(id);
        const precedents = rules.some((rule) => fitsRule(rule, plan))
          ? bound.decision.cases
          : listed
            ? [listed]
            : [];
        // Allowing a failed test allows those failed checks, and no others.
        return precedents.some(
          (decided) =>
            answer === 'forbid' || test.result === 'passed' || isSameResult(decided.test, test),
        );
      })
      .map(({ decision }) => decision)
      .sort((a, b) => Number(b.answer === 'forbid') - Number(a.answer === 'forbid'));
  }

  verdictOf(execution: Execution): { verdict: Verdict; decision?: Decision } {
    if (execution.id === HEALTHY) return { verdict: 'healthy' };
    if (!isConclusive(execution)) return { verdict: 'inconclusive' };
    const outcome = outcomeId(execution.outcome);
    const [decision] = this.covering(execution.plan, outcome, execution.test);
    if (decision)
      return { verdict: decision.answer === 'forbid' ? 'forbidden' : 'allowed', decision };
    if (execution.test.result !== 'passed') return { verdict: 'failed' };
    return { verdict: outcome === this.healthyOutcome ? 'recovered' : 'question' };
  }
}

const isSameResult = (a: TestResult, b: TestResult): boolean =>
  a.result === b.result && canonical(a.failedChecks) === canonical(b.failedChecks);

export function fitsRule(rule: Rule, plan: Plan): boolean {
  return (
    plan.length > 0 &&
    plan.length <= rule.maxFaults &&
    plan.every((fault) => fitsFault(rule, fault))
  );
}

/** A kind selects itself, and with no code, itself with any code. */
export function fitsFault(
  filter: Pick<Rule, 'service' | 'operation' | 'phase' | 'kinds'>,
  fault: Fault,
): boolean {
  const call = callOf(fault);
  const { definition, phase } = parseFault(fault.kind);
  return (
    (filter.service ?? call.to) === call.to &&
    (filter.phase ?? phase) === phase &&
    fitsOperation(filter.operation ?? '*', call) &&
    (filter.kinds?.some((kind) => kind === fault.kind || kind === definition.name) ?? true)
  );
}

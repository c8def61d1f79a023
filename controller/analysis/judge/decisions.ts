// How the recorded decisions and retained cases fared in a run.
import { relative } from 'node:path';
import { groupBy } from '../../model/group';
import type { CaseResult, DecisionResult } from '../../model/result/decision';
import type { RunHeader } from '../../model/run-header';
import { planId } from '../search/plan';
import { listOf } from '../wording/quantities';
import { planClauses, planPhrase, ruleClause } from '../wording/sentences';
import { type BoundDecision, type Coverage, PASSED } from './coverage';
import { type Judged, wasReached } from './judged';

type ById = ReadonlyMap<string, Judged>;

function isGone({ execution }: Judged): boolean {
  return (
    execution.troubles.length === 0 && execution.plan.some((fault) => !wasReached(fault, execution))
  );
}

export function caseResults(header: RunHeader, coverage: Coverage, judged: ById): CaseResult[] {
  const decided = coverage.decisions.flatMap(({ decision, cases }) =>
    [...cases.values()].map(({ storedId: id, plan }) => ({ id, plan, decision: [decision.id] })),
  );
  const all = [...header.retained.map((retained) => ({ ...retained, decision: [] })), ...decided];
  return [...groupBy(all, ({ plan }) => planId(plan))].map(([execution, group]) => {
    const [{ id, plan }] = group;
    const ran = judged.get(execution);
    const unrun = coverage.belongsToTest(plan) ? 'pending' : 'other-test';
    return {
      id,
      description: planPhrase(plan),
      state: ran ? (isGone(ran) ? 'gone' : ran.verdict) : unrun,
      execution: ran && execution,
      decisions: group.flatMap(({ decision }) => decision),
    };
  });
}

export function decisionResults(root: string, coverage: Coverage, judged: ById): DecisionResult[] {
  return coverage.decisions.map((bound) => {
    const { id, file, answer, reason, by, agent, at, change, says, rules } = bound.decision;
    const clauses = [
      ...planClauses([...bound.cases.values()].map(({ plan }) => plan)),
      ...rules.map(ruleClause),
    ];
    const when =
      clauses.length > 0 ? `When ${clauses.join('; or when ')}` : 'With every case retired';
    return {
      id,
      file: relative(root, file),
      answer,
      requirement: `${when}: it ${answer === 'allow' ? 'may' : 'must not'} happen that ${says}.`,
      reason,
      by,
      agent,
      at,
      change,
      problem: contradiction(bound, coverage) ?? staleness(bound, judged),
    };
  });
}

function contradiction(
  { decision, outcome }: BoundDecision,
  coverage: Coverage,
): DecisionResult['problem'] {
  const plans = coverage.decisions
    .filter((other) => other.outcome === outcome)
    .flatMap(({ cases }) => [...cases.values()]);
  const opposed = plans
    .map(({ plan }) => coverage.covering(plan, outcome, PASSED))
    .filter((covering) => covering.includes(decision))
    .flatMap((covering) =>
      covering.filter(({ answer }) => answer !== decision.answer).map(({ id }) => id),
    );
  if (opposed.length === 0) return undefined;
  const sentence = `It contradicts ${listOf([...new Set(opposed)])} about the same outcome under the same faults. Forbidding wins until you edit or delete one.`;
  return { type: 'contradictory', sentence };
}

/** A forbidden outcome that no longer occurs is a repair; only an allowance goes stale that way. */
function staleness(
  { decision, outcome, cases }: BoundDecision,
  judged: ById,
): DecisionResult['problem'] {
  const ran = [...cases.keys()].flatMap((id) => judged.get(id) ?? []);
  if (ran.length === 0 || ran.length < cases.size) return undefined;
  if (ran.every(isGone))
    return {
      type: 'stale',
      sentence: 'The calls that it is about no longer happen. Retire its cases, or delete it.',
    };
  const used = [...judged.values()].some((other) => other.decision === decision);
  const superseded = ran.every(
    (other) => isGone(other) || (other.verdict !== 'inconclusive' && other.outcome !== outcome),
  );
  if (decision.answer === 'forbid' || used || !superseded) return undefined;
  return {
    type: 'stale',
    sentence:
      'The outcome that it allows no longer occurs under its faults. Delete it, or it will allow a relapse.',
  };
}

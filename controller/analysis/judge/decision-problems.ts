// The decisions that need a look: they contradict another, or the app has moved on from them.
import type { Decision, Subject } from '../../model/decision';
import { groupBy, uniqueBy } from '../../model/group';
import type { DecisionResult } from '../../model/result/decision';
import { harmOf } from '../outcome/outcome-id';
import { planId } from '../search/plan';
import { listOfSome } from '../wording/quantities';
import { type BoundDecision, type Coverage, forbidsHarm } from './coverage';
import { isOpen, type Judged, wasReached } from './judged';
import { OutcomeMatcher } from './subject';

const MOST_NAMED = 3;

type Problem = NonNullable<DecisionResult['problem']>;
type Found = [Decision, Problem];

export function isGone({ execution }: Pick<Judged, 'execution'>): boolean {
  return (
    execution.troubles.length === 0 && execution.plan.some((fault) => !wasReached(fault, execution))
  );
}

/** Of a decision's problems, the gravest. */
export function problemsOf(
  coverage: Coverage,
  judged: ReadonlyMap<string, Judged>,
): Map<Decision, Problem> {
  const used = new Set([...judged.values()].map(({ decision }) => decision));
  const stale = coverage.decisions.flatMap((bound): Found[] => {
    const sentence = staleness(bound, judged, used.has(bound.decision));
    return sentence ? [[bound.decision, { type: 'stale', sentence }]] : [];
  });
  const outdated = [...judged.values()].flatMap((one) => outdatedBy(one, coverage));
  return new Map([...stale, ...outdated, ...contradictions(coverage)]);
}

function contradictions(coverage: Coverage): Found[] {
  const bySubject = groupBy(coverage.decisions, ({ id }) => id);
  return [...bySubject.values()].flatMap((group) => {
    if (group[0].subject.type === 'harm') return opposed(group);
    const rivals = new Set([...group, ...policiesAgainst(group[0].subject, coverage)]);
    if (opposed([...rivals]).length === 0) return [];
    const plans = group.flatMap(({ cases }) => [...cases.values()].map(({ plan }) => plan));
    return uniqueBy(plans, planId).flatMap((plan) =>
      opposed(coverage.about(plan).filter((bound) => rivals.has(bound))),
    );
  });
}

/** Forbidding one outcome of an allowed harm makes an exception. Allowing one of a forbidden harm cannot. */
function policiesAgainst(subject: Subject, { general }: Coverage): BoundDecision[] {
  const harm = 'harm' in subject ? subject.harm : undefined;
  return general.filter(
    ({ decision, subject: other }) =>
      decision.answer === 'forbid' && other.type === 'harm' && other.harm === harm,
  );
}

/** Sets those that allow against those that forbid. */
function opposed(bounds: BoundDecision[]): Found[] {
  const sides = [...groupBy(bounds, ({ decision }) => decision.answer).values()];
  if (sides.length < 2) return [];
  return sides.flatMap((side, at) => {
    const ids = (sides[1 - at] ?? []).map(({ decision }) => decision.id);
    const sentence = `It contradicts ${listOfSome(ids, MOST_NAMED)} about the same outcome under the same faults. Forbidding wins until you change or undecide one.`;
    return side.map(({ decision }): Found => [decision, { type: 'contradictory', sentence }]);
  });
}

/** The forbidding decisions that an execution comes close to, without being what they showed. */
function outdatedBy(judged: Judged, coverage: Coverage): Found[] {
  const { execution, decision, outcome } = judged;
  if (decision?.subject.type === 'sketch' && decision.answer === 'forbid') {
    const sentence = `It was made under an earlier comparison, so it forbids whatever resembles its outcome. If ${execution.id} shows something else that is acceptable: heckler decide ${outcome} allow --reason "..."`;
    return [[decision, { type: 'outdated', sentence }]];
  }
  if (!isOpen(judged)) return [];
  const sentence = `Its faults still do the harm that it forbids, but the outcome has changed. Answer the question ${outcome}.`;
  return coverage
    .about(execution.plan)
    .filter((bound) => forbidsHarm(bound.decision, harmOf(execution.outcome)))
    .map((bound) => [bound.decision, { type: 'outdated', sentence }]);
}

/** A forbidden outcome that no longer occurs is a repair; only an allowance goes stale that way. */
function staleness(
  bound: BoundDecision,
  judged: ReadonlyMap<string, Judged>,
  used: boolean,
): string | undefined {
  const ran = [...bound.cases.keys()].flatMap((id) => judged.get(id) ?? []);
  if (ran.length === 0 || ran.length < bound.cases.size) return undefined;
  if (ran.every(isGone))
    return 'The calls that it is about no longer happen. Retire its cases, or delete it.';
  if (bound.decision.answer === 'forbid' || used) return undefined;
  const isSuperseded = (other: Judged): boolean =>
    isGone(other) ||
    (other.verdict !== 'inconclusive' && !new OutcomeMatcher(other.execution.outcome).fits(bound));
  return ran.every(isSuperseded)
    ? 'The outcome that it allows no longer occurs under its faults. Delete it, or it will allow a relapse.'
    : undefined;
}

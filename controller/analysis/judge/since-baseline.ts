// What is new since the baseline, and what has been repaired.
import type { CallShape } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type { EarlierProblem, SinceBaseline } from '../../model/remembered';
import type { BaselineResult } from '../../model/result/run';
import { shapeKey } from '../identity/name';
import { harmOf } from '../outcome/outcome-id';
import { callOf } from '../search/plan';
import { isOpen, type Judged, sentenceOf } from './judged';

const isProblem = (judged: Judged): boolean => isOpen(judged) || judged.verdict === 'forbidden';

const faultedCalls = ({ execution }: Judged): CallShape[] =>
  execution.plan.map(callOf).map(({ from, to, protocol, operation }) => ({
    ...{ from, to, protocol, operation },
  }));

/** The same harm at another call is another problem. */
const keyOf = (outcome: string, calls: CallShape[]): string =>
  [outcome, ...calls.map(shapeKey)].join('\n');

export const problemsAmong = (all: Judged[]): EarlierProblem[] =>
  all.filter(isProblem).map((judged) => ({
    execution: judged.execution.id,
    outcome: judged.outcome,
    harm: harmOf(judged.execution.outcome),
    calls: faultedCalls(judged),
    sentence: sentenceOf(judged),
  }));

/** With `isWhole`, a plan that did not run is no longer needed. */
export function baselineResult(
  { run, commit, problems, onlyChanged }: SinceBaseline,
  all: Judged[],
  isWhole: boolean,
): BaselineResult {
  const known = new Set(problems.map(({ outcome, calls }) => keyOf(outcome, calls)));
  const outcomes = new Set(all.map(({ outcome }) => outcome));
  const byId = new Map(all.map((judged) => [judged.execution.id, judged]));
  // One harm in the place of another is no repair, but an honest failure in its place is.
  const isMended = ({ execution, harm }: EarlierProblem): boolean => {
    const now = byId.get(execution);
    if (!now || now.verdict === 'inconclusive') return false;
    const harmNow = harmOf(now.execution.outcome);
    return !isProblem(now) || (harmNow === 'clean-failure' && harm !== harmNow);
  };
  const isGone = ({ execution }: EarlierProblem): boolean =>
    isWhole && !onlyChanged && !byId.has(execution);
  const repaired = [...groupBy(problems, ({ outcome }) => outcome)].filter(
    ([outcome, alike]) =>
      !outcomes.has(outcome) &&
      alike.some(isMended) &&
      alike.every((problem) => isMended(problem) || isGone(problem)),
  );
  return {
    run,
    commit,
    onlyChanged,
    new: all
      .filter((it) => isProblem(it) && !known.has(keyOf(it.outcome, faultedCalls(it))))
      .map(({ execution }) => execution.id),
    repaired: repaired.map(([, [{ sentence }]]) => sentence),
  };
}

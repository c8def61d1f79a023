// What is new since the baseline, and what has been repaired.
import type { CallShape } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type { EarlierProblem, SinceBaseline } from '../../model/remembered';
import type { BaselineResult } from '../../model/result/run';
import { shapeKey } from '../identity/name';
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
  const verdicts = new Map(all.map(({ execution, verdict }) => [execution.id, verdict]));
  const wasTried = ({ execution }: EarlierProblem): boolean =>
    (verdicts.get(execution) ?? 'inconclusive') !== 'inconclusive';
  const isGone = ({ execution }: EarlierProblem): boolean =>
    isWhole && !onlyChanged && !verdicts.has(execution);
  const repaired = [...groupBy(problems, ({ outcome }) => outcome)].filter(
    ([outcome, alike]) =>
      !outcomes.has(outcome) &&
      alike.some(wasTried) &&
      alike.every((problem) => wasTried(problem) || isGone(problem)),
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

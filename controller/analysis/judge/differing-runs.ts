// A plan may run more than once, and end differently. One run is shown, and every one is judged.
import type { RunEnding, Finished } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import { uniqueBy } from '../../model/group';
import type { Verdict } from '../../model/result/execution';
import { outcomeId, severityOf } from '../outcome/outcome-id';
import { isConclusive } from '../search/plan';
import type { Coverage } from './coverage';

const WORST_FIRST: Verdict[] = ['forbidden', 'failed', 'question', 'allowed', 'recovered'];

/** Equal for runs that every decision treats alike. */
export const endingKey = ({ test, outcome }: RunEnding): string =>
  canonical([test.result, test.failedChecks, outcomeId(outcome)]);

/**
 * The run that the decisions object to most, and of those the gravest. So allowing one ending brings
 * up the question about the next. A spoilt repeat says nothing against the first run.
 */
export function worstRunOf({ repeats = [], ...first }: Finished, coverage: Coverage): Finished {
  const runs = [first, ...repeats.filter(({ execution }) => isConclusive(execution))];
  if (runs.length === 1 || !isConclusive(first.execution)) return first;

  const rank = ({ execution }: Finished): number =>
    WORST_FIRST.indexOf(coverage.verdictOfRun(execution).verdict);
  const severity = ({ execution }: Finished): number => severityOf(execution.outcome);
  const [worst = first] = runs.toSorted((a, b) => rank(a) - rank(b) || severity(b) - severity(a));

  const otherRuns = endingsOf(runs).filter(
    (ending) => endingKey(ending) !== endingKey(worst.execution),
  );
  if (otherRuns.length === 0) return first;
  const flaky = endingsOf(runs.filter((run) => heldIn(run) === heldIn(worst))).length > 1;
  const execution = { ...worst.execution, ...(flaky && { flaky }), otherRuns };
  return { execution, evidence: worst.evidence };
}

/** A race that is held at another point is another experiment, and may well end otherwise. */
const heldIn = ({ execution }: Finished): string | undefined =>
  execution.calls.find(({ held, fault }) => held && !fault)?.id;

function endingsOf(runs: Finished[]): RunEnding[] {
  const endings = runs.flatMap(({ execution: { outcome, test, otherRuns = [] } }) => [
    { outcome, test },
    ...otherRuns,
  ]);
  return uniqueBy(endings, endingKey);
}

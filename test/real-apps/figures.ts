import type { Figure } from '../bench/rounds';
import { seconds } from '../bench/timed-run';
import { faultsOf } from '../corpus/labels';
import { labelQuestions, scoreOf } from '../corpus/score';

const MOST_SUITE_RUNS = 150;
const FIRST_BUG_WITHIN_MS = 90_000;
const LAST_RANK = 10;

/** What one search of an app cost, and where it put each of the app's known bugs. */
export function figuresOf({ result, healthyRuns, ready, found, total }, bareMs, labels): Figure[] {
  const { pending, pruned, executions } = result;
  const tried = executions.filter(({ faults }) => faults.length > 0);
  const score = scoreOf(result, labels);
  const isBug = (what) => what in score.ranks;
  const knownAt = labelQuestions(result, labels)
    .filter(({ shows }) => shows.some(isBug))
    .flatMap((question) => question.executions.flatMap((id) => found.get(id) ?? []));

  const sinceReady = (moments: number[]) => Math.min(...moments) - ready;
  const time = (ms: number) =>
    ms === Infinity ? 'never' : `${seconds(ms)}, ${(ms / bareMs).toFixed(1)} suite runs`;
  return [
    { measure: 'The bare suite', value: seconds(bareMs) },
    { measure: 'Until the stack is ready', value: seconds(ready) },
    { measure: 'Healthy runs', value: String(healthyRuns) },
    { measure: 'Plans', value: String(tried.length + pruned + pending) },
    { measure: 'Tried, pruned, pending', value: `${tried.length}, ${pruned}, ${pending}` },
    { measure: 'Inconclusive', value: String(score.inconclusive) },
    { measure: 'From then to the first finding', value: time(sinceReady([...found.values()])) },
    {
      measure: 'To the first known bug',
      value: time(sinceReady(knownAt)),
      ...(labels.bugs.length > 0 && {
        target: `at most ${seconds(FIRST_BUG_WITHIN_MS)}`,
        met: sinceReady(knownAt) <= FIRST_BUG_WITHIN_MS,
      }),
    },
    {
      measure: pending > 0 ? 'To the end of the time budget' : 'To the end',
      value: time(total - ready),
      target: `at most ${MOST_SUITE_RUNS} suite runs, with nothing pending`,
      met: pending === 0 && total - ready <= MOST_SUITE_RUNS * bareMs,
    },
    {
      measure: 'Harms and blind spots, unlabelled harms',
      value: `${score.questions}, ${score.falseFindings}`,
    },
    ...labels.bugs.map(({ what, when }) => {
      const rank = score.ranks[what];
      const wasTried = tried.some((execution) => when.test(faultsOf(execution)));
      if (!rank && !wasTried && pending > 0) return { measure: what, value: 'not reached' };
      return {
        measure: what,
        value: rank ? `rank ${rank}` : 'missed',
        target: `among the first ${LAST_RANK}`,
        met: rank !== null && rank <= LAST_RANK,
      };
    }),
  ];
}

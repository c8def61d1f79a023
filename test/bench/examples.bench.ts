// The two example apps with no config, as a newcomer meets them. Run each one's setup.sh first.
import { Command } from 'commander';
import { missedBugs } from '../support/examples';
import { EXAMPLE_TESTS, examplesOption, newExample } from './example-apps';
import { LATEST_RELEASE, releasedCli } from './released';
import type { Figure } from './rounds';
import { seconds, timedRun } from './timed-run';

const TIMES_AS_FAST = 3;

const command = new Command('npm run bench -- examples')
  .addOption(examplesOption())
  .option('--alone', `leave out the search with ${LATEST_RELEASE}`);

export default async function* measure(args: string[]): AsyncGenerator<Figure> {
  const { apps, alone } = command.parse(args, { from: 'user' }).opts();
  for (const name of apps) {
    const { figures, total } = await explore(name);
    yield* figures;
    if (!alone) yield await againstRelease(name, total);
  }
}

/** It goes second, so it finds the images built that today's search had to build. */
async function againstRelease(name: string, ms: number): Promise<Figure> {
  const options = { cli: releasedCli(LATEST_RELEASE), mayBeInconclusive: true };
  const { total } = await timedRun(newExample(name), ['--', ...EXAMPLE_TESTS[name]], options);
  return {
    measure: `${name}: times as fast as ${LATEST_RELEASE}`,
    value: `${(total / ms).toFixed(2)} (${seconds(ms)} against ${seconds(total)})`,
    target: `at least ${TIMES_AS_FAST}`,
    met: total / ms >= TIMES_AS_FAST,
  };
}

async function explore(name: string): Promise<{ figures: Figure[]; total: number }> {
  const [root, test] = [newExample(name), EXAMPLE_TESTS[name]];
  const moments: Record<string, number> = {};
  const onLine = (line: string) => (moments[line.split(' ')[0]] ??= performance.now());
  const { total, cpu, result } = await timedRun(root, ['--', ...test], { onLine });

  const atMost = (measure: string, value: number, limit: number, shown = String): Figure => ({
    measure: `${name}: ${measure}`,
    value: shown(value),
    target: `at most ${shown(limit)}`,
    met: value <= limit,
  });
  const left = result.questions.length - (result.offer?.closes.length ?? 0);
  const figures = [
    { measure: `${name}: the machine's CPU time`, value: seconds(cpu) },
    {
      measure: `${name}: executions, pruned`,
      value: `${result.executions.length}, ${result.pruned}`,
    },
    atMost(
      'from a ready stack to a finding',
      moments['Found:'] - moments.Splitting,
      120_000,
      seconds,
    ),
    atMost('the whole command', total, 600_000, seconds),
    atMost('bugs not in the first eight questions', missedBugs(name, result).length, 0),
    atMost('questions left after the policy', left, 12),
  ];
  return { figures, total };
}

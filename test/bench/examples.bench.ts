// The two example apps with no config, as a newcomer meets them. Run each one's setup.sh first.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { missedBugs } from '../support/examples';
import { repository, scratch } from '../support/heckler';
import { python } from '../support/requires';
import type { Figure } from './rounds';
import { seconds, timedRun } from './timed-run';

const TESTS = {
  storefront: ['npm', 'test'],
  subscriptions: [python, '-m', 'pytest', '-p', 'no:cacheprovider'],
};

export default async function measure(): Promise<Figure[]> {
  const figures = [];
  for (const [name, test] of Object.entries(TESTS)) figures.push(...(await explore(name, test)));
  return figures;
}

async function explore(name: string, test: string[]): Promise<Figure[]> {
  const root = join(scratch(), name);
  cpSync(join(repository, 'examples', name), root, { recursive: true, verbatimSymlinks: true });
  execFileSync('./setup.sh', { cwd: root });
  const moments: Record<string, number> = {};
  const onLine = (line: string) => (moments[line.split(' ')[0]] ??= performance.now());
  const { total, result } = await timedRun(root, ['--', ...test], { onLine });

  const atMost = (measure: string, value: number, limit: number, shown = String): Figure => ({
    measure: `${name}: ${measure}`,
    value: shown(value),
    target: `at most ${shown(limit)}`,
    met: value <= limit,
  });
  const left = result.questions.length - (result.offer?.closes.length ?? 0);
  return [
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
}

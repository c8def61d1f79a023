// Explores the demo BENCH_ROUNDS times in a row, on Compose when an engine answers.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { docker } from '../support/compose';
import { copyProject } from '../support/heckler';
import { processesIn } from '../support/strays';
import { type Figure, median } from './rounds';
import { modes, sameVerdicts, seconds, timedRun, verdictsOf } from './timed-run';

const RUNS = Number(process.env.BENCH_ROUNDS ?? 20);

/** All of them, since anonymous volumes have no name to go by. So leave the engine to this. */
async function engineObjects(mode: string): Promise<string[]> {
  if (mode === 'local') return [];
  const lists = ['ps --all --format {{.Names}}', 'network ls --format {{.Name}}', 'volume ls -q'];
  return (await Promise.all(lists.map((list) => docker(list.split(' '))))).join('\n').split('\n');
}

export default async function measure(): Promise<Figure[]> {
  const mode = (await modes()).at(-1);
  const root = copyProject('demo-tartan');
  const before = new Set(['', ...(await engineObjects(mode))]);
  const [verdicts, left, times] = [new Set(), new Set(), []];
  while (times.length < RUNS) {
    rmSync(join(root, '.heckler'), { recursive: true, force: true });
    const { total, result } = await timedRun(root, ['--mode', mode, '--free-ports']);
    times.push(total);
    verdicts.add(verdictsOf(result));
    for (const name of [...processesIn(root), ...(await engineObjects(mode))])
      if (!before.has(name)) left.add(name);
  }
  return [
    { measure: `One of ${RUNS} runs, ${mode}`, value: seconds(median(times)) },
    sameVerdicts(verdicts),
    {
      measure: 'Containers, networks, volumes and processes left',
      value: [...left].join(', ') || 'none',
      target: 'none',
      met: left.size === 0,
    },
  ];
}

// A generated suite of 20 tests against one of 200, which send the same six requests. All options are the defaults.
import { readFileSync } from 'node:fs';
import { arcade } from '../support/arcade';
import type { Figure } from './rounds';
import { modes, seconds, timedRun } from './timed-run';

const FEW = 20;
const MOST_TIMES_AS_LONG = 3;
const MOST_TIMES_THE_MEMORY = 1.25;

async function search(mode: string, tests: number) {
  const { root } = await arcade({ tests, routes: 6, inFile: 10 });
  let peakMiB = 0;
  const onLine = (line: string, { pid }) => {
    if (!line.startsWith('[')) return;
    peakMiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  };
  const { total, result } = await timedRun(root, ['--mode', mode], { onLine });
  return { total, peakMiB, plans: result.executions.length - 1 };
}

export default async function* measure(): AsyncGenerator<Figure> {
  for (const mode of await modes()) {
    // The large one goes first, and so pays for building the images.
    const [many, few] = [await search(mode, 10 * FEW), await search(mode, FEW)];
    const [time, memory] = [many.total / few.total, many.peakMiB / few.peakMiB];
    yield {
      measure: `${mode}: plans, for ${10 * FEW} tests and ${FEW}`,
      value: `${many.plans}, ${few.plans}`,
    };
    yield {
      measure: `${mode}: times as long`,
      value: `${time.toFixed(2)} (${seconds(many.total)} against ${seconds(few.total)})`,
      target: `at most ${MOST_TIMES_AS_LONG}`,
      met: time <= MOST_TIMES_AS_LONG,
    };
    yield {
      measure: `${mode}: times the controller's peak memory`,
      value: `${memory.toFixed(2)} (${many.peakMiB.toFixed(0)} against ${few.peakMiB.toFixed(0)} MiB)`,
      target: `at most ${MOST_TIMES_THE_MEMORY}`,
      met: memory <= MOST_TIMES_THE_MEMORY,
    };
  }
}

import { createInterface } from 'node:readline';
import { engineAnswers } from '../../compose';
import { busyMs } from '../../controller/runtime/execution/cores';
import { startHeckler } from '../support/heckler';
import type { Figure } from './rounds';

/** Local mode, and Compose when an engine answers. BENCH_MODE chooses one. */
export async function modes(): Promise<string[]> {
  if (process.env.BENCH_MODE) return [process.env.BENCH_MODE];
  return (await engineAnswers()) ? ['local', 'compose'] : ['local'];
}

/**
 * Runs the real CLI. Times are in milliseconds from its start: `healthy` when the healthy runs
 * were over, `executions` when each later one was stored, and `total` when it had exited. `cpu` is
 * the whole machine's.
 */
export async function timedRun(
  root,
  flags,
  { env = {}, onLine = undefined, cli = undefined, mayBeInconclusive = false } = {},
) {
  const [startedAt, busyBefore] = [performance.now(), busyMs()];
  const { child, done } = startHeckler(root, ['run', '--json', '--no-resume', ...flags], {
    env,
    cli,
  });
  const times = { healthy: 0, executions: [] };
  createInterface({ input: child.stderr }).on('line', (line) => {
    if (line.startsWith('Healthy run')) times.healthy = performance.now() - startedAt;
    if (line.startsWith('[')) times.executions.push(performance.now() - startedAt);
    onLine?.(line, child);
  });
  const { json, stderr } = await done;
  if (!json || json.error) throw new Error(stderr);
  const unknown = json.executions.find(({ verdict }) => verdict === 'inconclusive');
  if (unknown && !mayBeInconclusive)
    throw new Error(`An execution was inconclusive: ${unknown.reasons}`);
  return {
    ...times,
    total: performance.now() - startedAt,
    cpu: busyMs() - busyBefore,
    result: json,
  };
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

export const verdictsOf = ({ executions }): string =>
  executions.map(({ id, verdict, question, flaky }) => [id, verdict, question, flaky]).join('\n');

export const sameVerdicts = ({ size }: Set<unknown>): Figure => ({
  measure: 'Different sets of verdicts and questions',
  value: String(size),
  target: 'exactly 1',
  met: size === 1,
});

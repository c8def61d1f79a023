// Ten times the calls and ten times the executions, in local mode. BENCH_SCALE=0.2 makes it small.
import { copyProject } from '../support/heckler';
import { type Figure, interleave, median } from './rounds';
import { seconds, timedRun } from './timed-run';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const LARGE_BODY = 32 * 1024;

function explore({ calls = 10, executions = 10, bodyBytes = 1024 }, { env = {}, onLine } = {}) {
  // With few calls, there are plans enough only when faults are combined.
  const maxFaults = executions > calls ? 3 : 1;
  const flags = `--mode local --settle 1ms --faults error,reset --no-prune --max-faults ${maxFaults} --max-executions ${executions}`;
  return timedRun(copyProject('test/fixtures/chatter'), flags.split(' '), {
    env: { CALLS: String(calls), BODY_BYTES: String(bodyBytes), ...env },
    onLine,
  });
}

/** Starting up is left out, since it would flatter the ratio. */
async function tenTimes(what: 'calls' | 'executions', count: number): Promise<Figure> {
  const time = (size: number) => async () => {
    const { healthy, total } = await explore({ [what]: size });
    return total - healthy;
  };
  const { few, many } = await interleave(
    { few: time(count), many: time(10 * count) },
    Number(process.env.BENCH_ROUNDS ?? 3),
  );
  const times = median(many.map((ms, round) => ms / few[round]));
  return {
    measure: `Time for ${10 * count} ${what} against ${count}`,
    value: `${times.toFixed(1)} (${seconds(median(many))} against ${seconds(median(few))})`,
    target: 'at most 12',
    met: times <= 12,
  };
}

/** What the controller holds after a collection, early and late in a run with large replies. */
async function memory(executions: number): Promise<Figure> {
  const marks = [executions / 5, executions - 10];
  const held = [];
  const onLine = (line, child) => {
    if (marks.some((mark) => line.startsWith(`[${mark}/`))) child.kill('SIGUSR2');
    if (line.startsWith('Holding')) held.push(Number(line.split(' ')[1]));
  };
  const env = { NODE_OPTIONS: '--require ./report-heap.js' };
  await explore({ executions, bodyBytes: LARGE_BODY }, { env, onLine });
  const each = (held[1] - held[0]) / (marks[1] - marks[0]);
  return {
    measure: `Memory kept for an execution with ${(10 * LARGE_BODY) / 1024} KiB of bodies`,
    value: `${(each / 1024).toFixed(0)} KiB`,
    target: 'less than one body',
    met: each < LARGE_BODY,
  };
}

export default async (): Promise<Figure[]> => [
  await tenTimes('calls', 500 * SCALE),
  await tenTimes('executions', 100 * SCALE),
  await memory(500 * SCALE),
];

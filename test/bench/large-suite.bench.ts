// A suite of 5 tests against one of 50, which all send the same requests, in local mode.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { copyProject, scratch } from '../support/heckler';
import type { Figure } from './rounds';
import { seconds, timedRun } from './timed-run';

async function search(tests: number) {
  const root = copyProject('test/fixtures/screened');
  const file = join(root, 'heckler.yaml');
  // Everything but the services is left to its default.
  const { mode, local } = parse(readFileSync(file, 'utf8'));
  writeFileSync(file, stringify({ mode, local }));
  let peakMiB = 0;
  const onLine = (line: string, { pid }) => {
    if (!line.startsWith('[')) return;
    peakMiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  };
  const env = { ORDERS: String(tests), LOGINS: join(scratch(), 'logins.log') };
  const flags = ['--hold-limit', '3s', '--', 'node', '--test', 'orders.spec.js'];
  const { total, result } = await timedRun(root, flags, { env, onLine });
  return { total, peakMiB, plans: result.executions.length - 1 };
}

export default async function measure(): Promise<Figure[]> {
  const [few, many] = [await search(5), await search(50)];
  const times = many.total / few.total;
  return [
    { measure: 'Plans tried, for 50 tests and for 5', value: `${many.plans}, ${few.plans}` },
    {
      measure: 'Time for 50 tests against 5',
      value: `${times.toFixed(1)} (${seconds(many.total)} against ${seconds(few.total)})`,
      target: 'at most 3',
      met: times <= 3,
    },
    {
      measure: "The controller's peak memory",
      value: `${many.peakMiB.toFixed(0)} MiB against ${few.peakMiB.toFixed(0)} MiB`,
      target: 'at most 1.25 times',
      met: many.peakMiB <= 1.25 * few.peakMiB,
    },
  ];
}

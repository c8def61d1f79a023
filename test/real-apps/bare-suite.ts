import { execFile } from 'node:child_process';
import { get } from 'node:http';
import { promisify } from 'node:util';
import { median } from '../bench/rounds';
import { until } from '../support/heckler';
import { installed, type RealApp } from './apps';

export const START_LIMIT_MS = 600_000;

/** The median time of `npm test` with no Heckler, after one run that warms the app up. */
export async function bareSuiteMs({ name, url }: RealApp): Promise<number> {
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: installed(name) });
  const compose = (...args) => run('docker', 'compose', '-p', `heckler-bench-${name}`, ...args);
  try {
    await compose('up', '--detach');
    await until(() => answers(url), `${url} to answer`, START_LIMIT_MS);
    const times = [];
    for (let round = 0; round <= Number(process.env.BENCH_ROUNDS ?? 3); round++) {
      const startedAt = performance.now();
      await run('npm', 'test').catch(({ stdout }) => {
        throw new Error(`Its tests fail without Heckler:\n${stdout}`);
      });
      times.push(performance.now() - startedAt);
    }
    return median(times.slice(1));
  } finally {
    await compose('down', '--volumes', '--timeout=0');
  }
}

/** Docker accepts and closes connections to a port that is not open yet. Node 20's fetch may hang on that. */
const answers = (url: string) =>
  new Promise((resolve) =>
    get(url, (reply) => resolve(reply.resume().statusCode === 200)).on('error', () =>
      resolve(false),
    ),
  );

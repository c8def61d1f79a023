// Heckler as a gate, on a generated suite of 200 tests with the default options. BENCH_SCALE=0.2 makes it small.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { arcade } from '../support/arcade';
import { freePort } from '../support/compose';
import { startHeckler, until } from '../support/heckler';
import { type Figure, median } from './rounds';
import { modes, seconds } from './timed-run';

const TESTS = 200 * Number(process.env.BENCH_SCALE ?? 1);

/** Against the app's processes themselves, with no container or proxy in between. */
async function bareSuiteMs(root: string): Promise<number> {
  const names = ['shop', 'bank', 'desk', 'post'];
  const ports = await Promise.all(names.map(freePort));
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const services = names.map((name, index) => {
    const env = { ...process.env, PORT: ports[index], HOST: '127.0.0.1', BEHIND: urls[index + 1] };
    return spawn(process.execPath, [join(root, name, 'index.js')], { env, stdio: 'ignore' });
  });
  try {
    for (const url of urls) await until(() => fetch(url).catch(() => false));
    const env = { ...process.env, HECKLER_URL_SHOP: urls[0], HECKLER_URL_DESK: urls[2] };
    const times = [];
    for (let round = 0; round < 3; round++) {
      const startedAt = performance.now();
      await promisify(execFile)('node', ['--test'], { cwd: root, env });
      times.push(performance.now() - startedAt);
    }
    return median(times);
  } finally {
    await Promise.all(services.map((service) => service.kill() && once(service, 'exit')));
  }
}

/** `ms` runs from the first step after the stack's start until the command has exited. */
async function search(root: string, mode: string, flags: string[] = []) {
  const { child, done } = startHeckler(root, ['run', '--json', '--mode', mode, ...flags]);
  const ran = [];
  let readyAt;
  createInterface({ input: child.stderr }).on('line', (line) => {
    if (/^(Checking the baseline|Learning|Splitting)/.test(line)) readyAt ??= performance.now();
    if (line.startsWith('[')) ran.push(line);
  });
  const { json, stderr } = await done;
  if (!json || json.error || json.pending > 0) throw new Error(stderr);
  const isNew = ({ executions }) => executions.some((id) => json.baseline?.new.includes(id));
  const found = json.questions.filter(isNew).map(({ harm }) => harm);
  return { ms: performance.now() - readyAt, ran, found, result: json };
}

async function* measure(mode: string): AsyncGenerator<Figure> {
  const app = await arcade({ tests: TESTS, routes: 6, inFile: 10 });
  const bareMs = await bareSuiteMs(app.root);
  const inSuites = (measure: string, ms: number, most: number): Figure => ({
    measure: `${mode}: ${measure}`,
    value: `${(ms / bareMs).toFixed(1)} (${seconds(ms)} against ${seconds(bareMs)})`,
    target: `at most ${most} bare suites`,
    met: ms / bareMs <= most,
  });
  const finds = (measure: string, { found }): Figure => ({
    measure: `${mode}: ${measure}`,
    value: found.join(', '),
    target: 'silent-loss',
    met: found.includes('silent-loss'),
  });

  const first = await search(app.root, mode);
  const value = `${seconds(first.ms)}, ${first.ran.length} plans`;
  yield { measure: `${mode}: the first search, of ${TESTS} tests`, value };
  yield inSuites('a second run', (await search(app.root, mode)).ms, 3);

  app.rewrite('shop', { hides: true });
  const planted = await search(app.root, mode);
  const others = planted.ran.filter((line) => !line.includes('shop →'));
  const blindSpots = planted.result.questions.filter(({ kind }) => kind === 'blind-spot');
  yield {
    measure: `${mode}: after a change to the shop's error handling`,
    value: `${planted.ran.length} plans in ${seconds(planted.ms)}`,
    target: "only the shop's",
    met: others.length + blindSpots.length === 0,
  };
  yield finds('its new questions', planted);

  app.rewrite('desk', { insures: ['jam'] });
  const changed = await search(app.root, mode, ['--changed']);
  yield inSuites(`--changed, ${changed.ran.length} plans on one route`, changed.ms, 5);
  yield finds('its new questions', changed);
}

export default async function* (): AsyncGenerator<Figure> {
  for (const mode of await modes()) yield* measure(mode);
}

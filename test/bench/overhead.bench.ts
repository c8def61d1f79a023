// The time from one execution's end to the next one's, less the bare test and the settle window.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { copyProject } from '../support/heckler';
import { Processes } from '../support/processes';
import { type Figure, median } from './rounds';
import { modes, timedRun } from './timed-run';

const APP = { CALLS: '6', BODY_BYTES: '1024' };
const SETTLE_MS = 100;
const EXECUTIONS = 60;

/** The test against the app's own processes, with no Heckler anywhere. */
async function bareTest(root: string, processes: Processes): Promise<number> {
  const serve = async (more = {}) => {
    const { port } = await processes.serve((port) => {
      const variables = Object.entries({ ...APP, ...more, PORT: port, HOST: '127.0.0.1' });
      return ['env', ...variables.map((pair) => pair.join('=')), 'node', `${root}/service.js`];
    });
    return `http://127.0.0.1:${port}`;
  };
  const env = { ...process.env, HECKLER_URL_FRONT: await serve({ BACK_URL: await serve() }) };
  const times = [];
  while (times.length < EXECUTIONS) {
    const startedAt = performance.now();
    await promisify(execFile)('sh', ['test.sh'], { cwd: root, env });
    times.push(performance.now() - startedAt);
  }
  return median(times);
}

export default async function measure(): Promise<Figure[]> {
  const root = copyProject('test/fixtures/chatter');
  const figures = [];
  for (const mode of await modes()) {
    const bare = await Processes.within((processes) => bareTest(root, processes));
    const flags = `--mode ${mode} --settle ${SETTLE_MS}ms --max-executions ${EXECUTIONS + 2} --faults error,reset,reply-lost --max-faults 2 --no-prune`;
    const { executions } = await timedRun(root, flags.split(' '), { env: APP });
    const each = median(executions.slice(1).map((time, index) => time - executions[index]));
    const added = each - bare - SETTLE_MS;
    figures.push({
      measure: `Added to an execution, ${mode}`,
      value: `${added.toFixed(0)} ms (bare test ${bare.toFixed(0)} ms)`,
      target: 'under 50 ms',
      met: added < 50,
    });
  }
  return figures;
}

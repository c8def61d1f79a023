// The demo with no Heckler around it: the least that a search of so many executions can cost.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { busyMs } from '../../controller/runtime/execution/cores';
import { uniqueName } from '../support/compose';
import { copyProject } from '../support/heckler';

/** Starts the stack, resets and tests it `executions` times with no fault, and removes it. */
export async function bareDemo(executions: number): Promise<{ total: number; cpu: number }> {
  const cwd = copyProject('demo-tartan');
  const { reset, test } = parse(readFileSync(join(cwd, 'heckler.yaml'), 'utf8'));
  const run = (command: string) => promisify(execFile)('sh', ['-c', command], { cwd });
  const compose = `docker compose --project-name ${uniqueName('bare')}`;
  await run(`${compose} build`);

  const [startedAt, busyBefore] = [performance.now(), busyMs()];
  try {
    await run(`${compose} up --detach --wait`);
    // The gateway has no health check.
    await run('curl --retry 20 --retry-all-errors --retry-delay 1 127.0.0.1:4100/seats');
    for (let done = 0; done < executions; done++) await run(`${reset} && ${test}`);
  } finally {
    await run(`${compose} down --volumes --timeout 0 --rmi local`);
  }
  return { total: performance.now() - startedAt, cpu: busyMs() - busyBefore };
}

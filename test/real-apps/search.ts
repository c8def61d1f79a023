import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timedRun } from '../bench/timed-run';
import { packTape, TAPE } from '../corpus/tape';
import { scratch } from '../support/heckler';
import { installed, REAL_TAPES, type RealApp } from './apps';
import { START_LIMIT_MS } from './bare-suite';

/**
 * Runs `heckler run -- npm test` as if for the first time. Times are in milliseconds from its start,
 * and `found` has the time at which each announced execution was announced.
 */
export async function search({ name }: RealApp, flags: string[], { record, cli }) {
  const [project, log] = [installed(name), installed(`${name}.log`)];
  for (const folder of ['.heckler', 'heckler'])
    rmSync(join(project, folder), { recursive: true, force: true });
  writeFileSync(log, '');
  console.error(`  Searching ${name}. Its progress is in ${log}.`);

  const startedAt = performance.now();
  const progress = { ready: undefined, healthyRuns: 0, found: new Map<string, number>() };
  function onLine(line: string) {
    const now = performance.now() - startedAt;
    appendFileSync(log, `${(now / 1000).toFixed(0).padStart(5)} s  ${line}\n`);
    if (/^(Splitting|Healthy run)/.test(line)) progress.ready ??= now;
    if (line.startsWith('Healthy run')) progress.healthyRuns++;
    const execution = /^Found: .*\(heckler show (\w+)\)$/.exec(line)?.[1];
    if (execution) progress.found.set(execution, now);
  }

  const rawTape = join(scratch(), 'tape');
  const { total, result } = await timedRun(
    project,
    [`--start-timeout=${START_LIMIT_MS}ms`, ...flags, '--', 'npm', 'test'],
    { onLine, cli, env: record ? { HECKLER_TAPE: rawTape } : {}, mayBeInconclusive: true },
  );
  writeFileSync(installed(`${name}.json`), JSON.stringify(result));
  if (record) packTape(rawTape, project, join(REAL_TAPES, name + TAPE));
  return { ...progress, total, result };
}

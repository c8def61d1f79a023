import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// Loaded in place, because it finds its service beside itself and benchmarks are bundled.
const { writeCallGraph } = createRequire(__filename)('../../test/fixtures/call-graphs');

/** Executions, counting the healthy one. docs/search.md says where the figures come from. */
export const EXPECTED = {
  'cinema-1': { everyPlan: 9, paths: 3, atMost: 9 },
  'cinema-2': { everyPlan: 9, paths: 3, atMost: 9 },
  'cinema-3': { everyPlan: 73, paths: 7, atMost: 25 },
  'cinema-5': { everyPlan: 25, paths: 4, atMost: 13 },
  'cinema-6': { everyPlan: 41, paths: 5, atMost: 17 },
  'cinema-7': { everyPlan: 45, paths: 6, atMost: 21 },
  'cinema-8': { everyPlan: 21, paths: 3, atMost: 9 },
  expedia: { everyPlan: 21, paths: 3, atMost: 9 },
  netflix: { everyPlan: 2441, paths: 26, atMost: 101 },
};

const BOUND = ['--max-faults', 'all', '--faults', 'error:500,error:502,error:503,error:504'];

/** A path is the sequence of calls, with each marked as injected or not. */
const pathOf = ({ calls, faults }) =>
  calls.map(({ id }) => id + (faults.some(({ call }) => call === id) ? '!' : '')).join();

export async function exploreCallGraph(app, ...flags) {
  const cwd = writeCallGraph(app, mkdtempSync(join(tmpdir(), 'heckler-call-graphs-')));
  const args = [
    join(__dirname, '../../dist/heckler.cjs'),
    'run',
    '--mode',
    'local',
    '--json',
    ...BOUND,
    ...flags,
  ];
  const stdout = await new Promise((resolve) =>
    execFile(process.execPath, args, { cwd, maxBuffer: 2 ** 28 }, (_error, output) =>
      resolve(output),
    ),
  );
  rmSync(cwd, { recursive: true });
  const { executions, pruned, error } = JSON.parse(stdout);
  if (error) throw new Error(error.message);
  return {
    executions: executions.length,
    paths: new Set(executions.map(pathOf)).size,
    pruned,
    unfired: executions.filter(({ verdict }) => verdict === 'inconclusive').length,
  };
}

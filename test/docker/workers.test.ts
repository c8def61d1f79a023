import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { arcade } from '../support/arcade';
import { leftovers, runJson } from '../support/compose';
import { describeWith } from '../support/requires';

/** After a fault it stays until both stacks have had one, so each must be reached while the other is in use. */
const visit = (port) => `const { appendFileSync, readFileSync } = require('node:fs');
const headers = { 'heckler-execution': process.env.HECKLER_EXECUTION };
fetch('http://127.0.0.1:${port}/tea', { method: 'POST', headers }).then(async ({ ok }) => {
  if (ok) return;
  appendFileSync('stacks.log', process.env.COMPOSE_PROJECT_NAME + ' ');
  while (new Set(readFileSync('stacks.log', 'utf8').trim().split(' ')).size < 2)
    await new Promise((resolve) => setTimeout(resolve, 20));
});
`;

describeWith(['docker'], 'several stacks on Compose', () => {
  test('a test with a fixed port reaches its own stack, while another runs beside it', async () => {
    const app = await arcade({ tests: 0, routes: 2, inFile: 1 });
    writeFileSync(join(app.root, 'visit.js'), visit(app.ports.shop));
    const flags = ['--mode', 'compose', '--workers', '2', '--no-tls', '--settle', '50ms'];
    const faults = ['--faults', 'error,reset,timeout', '--test-timeout', '4m'];
    const run = await runJson(app.root, [...flags, ...faults], ['node', 'visit.js']);

    expect(run.error).toBeUndefined();
    expect(run.stderr).not.toMatch(/one worker fewer|take turns/);
    expect(run.executions.slice(1).map(({ harm }) => harm)).toEqual(Array(3).fill('clean-failure'));
    const stacks = readFileSync(join(app.root, 'stacks.log'), 'utf8').trim().split(' ');
    expect(new Set(stacks).size).toBe(2);
    expect(await leftovers(app.root)).toEqual([]);
  }, 400_000);
});

// `npm start`: explores the demo, whose first draft is expected to fail, and writes the report.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/heckler.cjs', import.meta.url));
const cwd = fileURLToPath(new URL('.', import.meta.url));
const heckler = (args, stdio) => spawnSync(process.execPath, [cli, ...args], { cwd, stdio });
const ask = (command) => JSON.parse(heckler([command, '--json']).stdout);

const startedAt = new Date();
const run = ['run', '--mode', 'auto', '--no-resume', ...process.argv.slice(2)];
const { status } = heckler(run, 'inherit');

// A crash also exits with 1, so the stored result must say that this very run found failures.
const report = status === 1 ? ask('report') : null;
if (report?.status !== 'failed' || !(new Date(ask('verify').provenance?.startedAt) >= startedAt)) {
  console.error(`\nThe run did not end with the demo's failures (exit code ${status}).`);
  process.exit(status || 1);
}
console.log('\nThose findings are what the demo is for. docs/tutorial.md works through them.');
console.log(`Report: ${report.file}`);

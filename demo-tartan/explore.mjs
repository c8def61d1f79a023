// `npm start`: explores the demo, whose first draft is expected to fail, and writes the report.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const FOUND_FAILURES = 1;

const cli = fileURLToPath(new URL('../dist/heckler.cjs', import.meta.url));
const cwd = fileURLToPath(new URL('.', import.meta.url));
const heckler = (...args) =>
  spawnSync(process.execPath, [cli, ...args], { cwd, stdio: 'inherit' }).status;

const status = heckler('run', '--mode', 'auto', '--no-resume', ...process.argv.slice(2));
if (status !== FOUND_FAILURES) {
  console.error(`\nThe run should have found the demo's failures, but its exit code is ${status}.`);
  process.exit(status || 1);
}
console.log('\nThose findings are what the demo is for. docs/tutorial.md works through them.\n');
process.exit(heckler('report') ?? 1);

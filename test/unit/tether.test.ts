import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { repository, scratch } from '../support/heckler';

// On a busy machine Heckler may get no turn between starting a command and being killed.
const KILLED_AT_ONCE = `
  const processes = require('node:child_process');
  const { spawn } = processes;
  processes.spawn = (program, args, options) => {
    if (!args.includes('echo ran >&3')) return spawn(program, args, options);
    spawn(program, args, { ...options, stdio: [...options.stdio, 1] });
    process.kill(process.pid, 'SIGKILL');
  };
  const options = { cwd: '.', env: {}, timeoutMs: 60000, signal: new AbortController().signal };
  require('./process.cjs').runProcess(['sh', '-c', 'echo ran >&3'], options);`;

test('a command does not run if Heckler dies before the watchdog knows of it', () => {
  const cwd = scratch();
  buildSync({
    entryPoints: [join(repository, 'controller/runtime/execution/process.ts')],
    outfile: join(cwd, 'process.cjs'),
    bundle: true,
    platform: 'node',
  });
  // It returns once every process that holds the output has ended.
  const ended = spawnSync(process.execPath, ['-e', KILLED_AT_ONCE], { cwd, encoding: 'utf8' });
  expect(ended).toMatchObject({ signal: 'SIGKILL', stdout: '' });
});

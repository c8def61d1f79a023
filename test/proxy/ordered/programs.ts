import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { python } from '../../support/requires';

/** A program's output. It must not block this process, in which the sidecars run. */
export async function output(program, ...args) {
  const { stdout } = await promisify(execFile)(program, args.map(String), { timeout: 100_000 });
  return stdout;
}

/** Runs Python source with `port` defined. */
export const runPython = (source, port) => output(python, '-c', `port = ${port}\n${source}`);

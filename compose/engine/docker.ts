import { spawn } from 'node:child_process';

export interface Output {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface DockerOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Ends the command, which then counts as failed. */
  signal?: AbortSignal;
}

// The command has a process group of its own, out of reach of the terminal's Ctrl-C. A watcher
// ends that group when our pipe closes, which it does however we die.
const TETHER =
  'exec 3<&0; { read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec docker "$@" </dev/null 3<&-';

/** Runs the `docker` program to its end. */
export function docker(args: string[], { cwd, env, signal }: DockerOptions = {}): Promise<Output> {
  const output = { ok: false, stdout: '', stderr: '' };
  if (signal?.aborted) return Promise.resolve(output);
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', ...args], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
  });
  const end = (): void => void child.stdin.destroy();
  signal?.addEventListener('abort', end);
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  child.on('error', (error) => (output.stderr += error.message));
  return new Promise((resolve) =>
    child.on('close', (code) => {
      signal?.removeEventListener('abort', end);
      resolve({ ...output, ok: code === 0 });
    }),
  );
}

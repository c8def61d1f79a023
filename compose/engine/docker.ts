import { spawnTethered } from '../../host/tether';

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

/** Runs the `docker` program to its end. */
export function docker(args: string[], { cwd, env, signal }: DockerOptions = {}): Promise<Output> {
  const output = { ok: false, stdout: '', stderr: '' };
  if (signal?.aborted) return Promise.resolve(output);
  const { child, signalGroup } = spawnTethered(['docker', ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const end = (): void => signalGroup('SIGKILL');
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

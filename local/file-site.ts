import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packageRoot } from '../host/package-root';
import { privateFolder } from '../host/private-folder';
import type { FileAgentProcess, StoreData } from '../wire/file-site';

/** Heckler's own, and git's. */
const SKIPPED = ['heckler', '.git'];

/** The file agent of a local stack, which follows the project's folder. */
export class LocalFiles {
  private agent?: FileAgentProcess;

  /** `since` is when the stack began to start, in milliseconds since 1970. */
  constructor(
    private readonly root: string,
    private readonly since: number,
  ) {}

  async start(stores: StoreData[]): Promise<FileAgentProcess> {
    const path = realpathSync(this.root);
    const data = stores
      .flatMap(({ paths }) => paths ?? [])
      .map((inner) => realPath(resolve(path, inner)));
    const skipped = [...SKIPPED.map((name) => join(path, name)), ...data, ...ownOutput()];
    // In a group of its own it outlives Ctrl-C, and tidies up when its input ends.
    const child = spawn(
      process.execPath,
      ['--no-warnings', join(packageRoot(), 'dist', 'files.cjs')],
      {
        stdio: ['pipe', 'pipe', 'ignore'],
        detached: true,
      },
    );
    await once(child, 'spawn');
    const closed = once(child, 'close');
    const run = new Date(this.since).toISOString().replace(/:|\..*/g, '');
    this.agent = {
      roots: [{ path, shownAs: '', skipped: skipped.filter((inner) => inner !== path) }],
      shared: {
        since: this.since,
        trash: privateFolder(path, 'removed', run),
        originals: privateFolder(path, 'originals', run),
      },
      isSharedWithTest: true,
      input: child.stdin,
      output: child.stdout,
      stop: async () => {
        child.stdin.end();
        await closed;
      },
    };
    return this.agent;
  }

  /** Takes what the run has created out of the folder. */
  async stop(): Promise<void> {
    await this.agent?.stop();
  }
}

const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** The files that Heckler's own output is redirected to. */
const ownOutput = (): string[] =>
  ['/proc/self/fd/1', '/proc/self/fd/2'].filter(existsSync).map((link) => readlinkSync(link));

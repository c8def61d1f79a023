import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative, resolve } from 'node:path';
import type { RunAuthority } from '../wire/authority';
import { extendedContent } from './authority';
import { type Bundle, bundleAt, mayBeBundle } from './bundle';
import { pathsIn, replacePaths } from './mentions';

/** A process on this machine: the test, or a service in local mode. */
interface HostProcess {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/**
 * Has processes on this machine trust the run's authority, by pointing their variables and arguments
 * at extended copies of the bundles that they name. The machine's own bundles are left out, because
 * no call from these processes to a public host is seen.
 */
export class NamedBundles {
  /** By absolute path. */
  private readonly named = new Map<string, Bundle>();
  private readonly copies = new Map<string, string>();
  private folder?: string;

  constructor(processes: HostProcess[]) {
    for (const { command, cwd, env } of processes) {
      const settings = [...command, ...Object.values(env).flatMap((value) => value ?? [])];
      for (const mention of settings.flatMap(pathsIn).filter(mayBeBundle)) {
        const path = resolve(cwd, mention);
        const bundle = this.named.get(path) ?? bundleAt(path, settings);
        if (bundle) this.named.set(path, bundle);
      }
    }
  }

  get all(): Bundle[] {
    return [...this.named.values()];
  }

  /** The paths of those in a folder, from there. */
  within(folder: string): string[] {
    const paths = [...this.named.keys()].map((path) => relative(folder, path));
    return paths.filter((path) => !path.startsWith('..'));
  }

  writeCopies(authority: RunAuthority): void {
    for (const [index, [path, bundle]] of [...this.named].entries()) {
      // Not in the project, whose path may need quoting wherever it is put.
      this.folder ??= mkdtempSync(join(tmpdir(), 'heckler-trust-'));
      const copy = join(this.folder, `${index}-${basename(path)}`);
      writeFileSync(copy, extendedContent(bundle, authority));
      this.copies.set(path, copy);
    }
  }

  /** What makes a process read the copies. `env` has only the variables that change. */
  redirect({ command, cwd, env }: HostProcess): { command: string[]; env: Record<string, string> } {
    const toCopies = (text: string): string =>
      replacePaths(text, (path) => this.copies.get(resolve(cwd, path)));
    const changed = Object.entries(env).flatMap(([name, value = '']) => {
      const redirected = toCopies(value);
      return redirected === value ? [] : [[name, redirected] as const];
    });
    return { command: command.map(toCopies), env: Object.fromEntries(changed) };
  }

  removeCopies(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }
}

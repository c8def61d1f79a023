// Reads the files that the test and the stack run from, to tell a later run whether they have changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import type { ProjectFile } from '../analysis/reuse/ingredients';
import type { Config } from '../config/schema';
import { isNeverSource, ownOutputs, repositoryFiles } from './provenance';

/** Past this, files count by their size and time. */
const MOST_BYTES_READ = 512 * 1024 * 1024;
const LARGEST_SCANNED = 512 * 1024;
/** Past this, nothing can be said to be unchanged. */
const MOST_ENTRIES = 200_000;

/** Such a file is never taken for a run's output, whenever it was written. */
const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|java|kt|cs|rs|exs?|sh|sql|lua|ya?ml|toml)$/;
/** These name a service's files in order to describe or to start it, not to load them. */
const LOADS_NOTHING = /\.(ya?ml|md|lock)$|lock\.json$|^(Docker|Make)file|^\.\w+ignore$/;
const NAMED =
  /(?<![\w./])\.\.?\/[\w@./-]*|(?<=\b(?:import|from|require)[ ('"]{1,3})[\w@~][\w@./-]*/g;

interface ReadFile extends ProjectFile {
  stamp: string;
  writtenAt: number;
}

export class ProjectFiles {
  readonly root: string;
  /** Some code differs from what it was when first read, so nobody knows which version ran. */
  wasEdited = false;
  private readonly known = new Map<string, ReadFile>();
  private readonly skipped: string[];
  private bytesRead = 0;
  private readonly startedAt = Date.now();

  /** Local processes can load what git ignores, so `withIgnored` is for them. */
  constructor(
    root: string,
    config: Config,
    private readonly withIgnored: boolean,
  ) {
    this.root = followed(root);
    this.skipped = ownOutputs(this.root, config);
    this.read([]);
  }

  /**
   * The project's files and those in `places`, unless they are too many. The outputs are those that
   * have been written since this command began, or are `expected` to be, by their relative paths.
   */
  withoutOutputs(
    places: string[],
    expected: string[],
  ): { files?: Map<string, ProjectFile>; outputs: string[] } {
    const files = this.read(places);
    const isWritten = (path: string, { writtenAt }: ReadFile): boolean =>
      !CODE.test(path) && writtenAt >= this.startedAt && writtenAt <= Date.now() + 1;
    const written = [...(files ?? [])].filter(([path, file]) => isWritten(path, file));
    const outputs = [...written.map(([path]) => relative(this.root, path)), ...expected];
    for (const path of outputs) files?.delete(resolve(this.root, path));
    return { files, outputs };
  }

  private read(places: string[]): Map<string, ReadFile> | undefined {
    const { root } = this;
    const files = new Map<string, ReadFile>();
    const visited = new Set<string>();
    const add = (path: string, above: string[]): void => {
      if (visited.has(path) || visited.add(path).size > MOST_ENTRIES) return;
      if (this.skipped.some((own) => path === own || path.startsWith(`${own}/`))) return;
      if (basename(path) === 'node_modules') add(join(path, '.package-lock.json'), above);
      if (isNeverSource(path)) return;
      try {
        const stats = statSync(path);
        // An empty file may be where this command's own output is about to go.
        if (stats.isFile() && (stats.size > 0 || CODE.test(path)))
          files.set(path, this.readFile(path, stats));
        const real = stats.isDirectory() ? realpathSync(path) : undefined;
        if (real === undefined || above.includes(real)) return;
        for (const name of readdirSync(path).sort()) add(join(path, name), [...above, real]);
      } catch {
        // It has gone, or it belongs to a container's user.
      }
    };
    const listed = repositoryFiles(root)?.map((path) => resolve(root, path));
    const settings = readdirSync(root).filter((name) => /^(\.env|node_modules$)/.test(name));
    const own = listed && !this.withIgnored ? settings.map((name) => join(root, name)) : [root];
    const isInSource = (path: string): boolean => !relative(root, path).includes('node_modules/');
    for (const path of [...own, ...(listed ?? []).filter(isInSource), ...places]) add(path, []);
    return visited.size > MOST_ENTRIES ? undefined : files;
  }

  private readFile(path: string, { size, mtimeMs, ctimeMs }: Stats): ReadFile {
    const stamp = `${size} ${mtimeMs} ${ctimeMs}`;
    const before = this.known.get(path);
    if (before?.stamp === stamp) return before;
    const isRead = this.bytesRead + size <= MOST_BYTES_READ;
    if (isRead) this.bytesRead += size;
    const content = isRead ? readFileSync(path) : Buffer.from(`${size} ${mtimeMs}`);
    const hash = createHash('sha256').update(`${relative(this.root, path)}\0`);
    const digest = hash.update(content).digest('hex');
    const mayLoad = size <= LARGEST_SCANNED && !LOADS_NOTHING.test(basename(path));
    const loads = mayLoad ? [...new Set(content.toString().match(NAMED))] : [];
    this.wasEdited ||= before !== undefined && before.digest !== digest && CODE.test(path);
    const file = { digest, loads, stamp, writtenAt: mtimeMs };
    this.known.set(path, file);
    return file;
  }
}

export const followed = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

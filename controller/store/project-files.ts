// Reads the files that the test and the stack run from, to tell a later run whether they have changed.
import { createHash } from 'node:crypto';
import {
  existsSync,
  fstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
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
  /** A file of code that differs from what it first was, so nobody knows which version ran. */
  edited?: string;
  /** Where this command's own output goes, if that is among them. */
  readonly printedTo = new Set<string>();
  private readonly streams = [1, 2].map((descriptor) => fstatSync(descriptor));
  private readonly tracked: Set<string>;
  /** A tracked file is an input even if the app writes to it, and counts as it first was. */
  private readonly first: Map<string, ReadFile>;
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
    this.tracked = new Set(repositoryFiles(this.root)?.tracked);
    this.first = this.read([]) ?? new Map();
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
    for (const [path] of written) {
      const original = this.tracked.has(path) && this.first.get(path);
      if (original) files?.set(path, original);
    }
    const outputs = written
      .filter(([path]) => !this.tracked.has(path))
      .map(([path]) => relative(this.root, path))
      .concat(expected);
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
        if (this.streams.some(({ dev, ino }) => dev === stats.dev && ino === stats.ino))
          this.printedTo.add(relative(root, path));
        else if (stats.isFile()) files.set(path, this.readFile(path, stats));
        const real = stats.isDirectory() ? realpathSync(path) : undefined;
        if (real === undefined || above.includes(real)) return;
        for (const name of readdirSync(path).sort()) add(join(path, name), [...above, real]);
      } catch {
        // It has gone, or it belongs to a container's user.
      }
    };
    const listed = repositoryFiles(root);
    const settings = readdirSync(root).filter((name) => /^(\.env|node_modules$)/.test(name));
    const own = listed && !this.withIgnored ? settings.map((name) => join(root, name)) : [root];
    const { tracked = [], others = [] } = listed ?? {};
    for (const path of [...own, ...tracked, ...others, ...places]) add(path, []);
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
    if (before && before.digest !== digest && CODE.test(path))
      this.edited ??= relative(this.root, path);
    const file = { digest, loads, stamp, writtenAt: mtimeMs };
    this.known.set(path, file);
    return file;
  }
}

export const followed = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

import { cpSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../values';
import { familyOf } from '../family';

const LARGEST_COMPARED = 256 * 2 ** 20;

/**
 * No content in the user's own folder is deleted outright. Only its timing says that a file is the
 * app's, and somebody may have saved one of their own at that very moment.
 */
export class Trash {
  private readonly contents = new Set<string>();
  private readonly versions = new Map<string, number>();

  /** `folder` is this run's alone. */
  constructor(private readonly folder: string) {}

  /** A test uploads the same file in every execution, and one copy of that is enough. */
  take(path: string, shown: string): void {
    const stats = lstatSync(path);
    const isCompared = stats.isFile() && stats.size <= LARGEST_COMPARED;
    const content = isCompared ? `${familyOf(shown)} ${digestOf(readFileSync(path))}` : undefined;
    if (content === undefined || !this.contents.has(content)) {
      cpSync(path, this.freePlaceFor(shown), {
        preserveTimestamps: stats.isFile(),
        verbatimSymlinks: true,
      });
    }
    if (content !== undefined) this.contents.add(content);
    rmSync(path);
  }

  private freePlaceFor(shown: string): string {
    for (let version = this.versions.get(shown) ?? 1; ; version++) {
      const place = join(this.folder, version === 1 ? shown : `${shown}.${version}`);
      this.versions.set(shown, version);
      if (!lstatSync(place, { throwIfNoEntry: false })) return place;
    }
  }
}

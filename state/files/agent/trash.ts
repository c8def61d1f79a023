import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { familyOf } from '../family';

/** The latest few of each family are kept, so that an app's uploads do not pile up here instead. */
const KEPT_OF_A_FAMILY = 100;

/**
 * Nothing in the user's own folder is deleted outright. Only its timing says that a file is the
 * app's, and somebody may have saved one of their own at that very moment.
 */
export class Trash {
  private readonly families = new Map<string, Set<string>>();

  constructor(private readonly folder: string) {}

  take(path: string, shown: string): void {
    const place = join(this.folder, shown);
    mkdirSync(dirname(place), { recursive: true });
    renameSync(path, place);
    const kept = this.families.get(familyOf(shown)) ?? new Set();
    this.families.set(familyOf(shown), kept.add(place));
    const [oldest = ''] = kept;
    if (kept.size > KEPT_OF_A_FAMILY && kept.delete(oldest)) rmSync(oldest, { force: true });
  }
}

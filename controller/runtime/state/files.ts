import { posix } from 'node:path';
import { AgentLink, AgentStore } from '../../../state';
import { HecklerError } from '../../../wire/errors';
import { FILE_STORE, isInFiles, type StoreData } from '../../../wire/file-site';
import type { Stack } from '../../../wire/stack';
import { withFileSets } from '../../analysis/state/file-sets';
import { restoresByItself } from '../../config/restoring';
import type { Config } from '../../config/schema';
import { asksForSeveralStacks } from '../../config/workers';
import type { Untried } from '../../model/project-question';
import type { StateChange } from '../../model/state-change';
import type { StoreLook } from '../../model/store-look';

const MOST_NAMED = 5;
const MOVED =
  "Files that appeared in the project's folder during a request were moved to .heckler/removed/. If you miss one of your own, look there.";

/** The stack's files, and the SQLite databases among them. */
export class Files {
  /** What has kept files from being compared. */
  readonly untried: Untried[] = [];
  private readonly toldOf = new Set<string>();
  private link?: AgentLink;
  private stores: AgentStore[] = [];
  /** Several workers' stacks run in the project's one folder. */
  private readonly isCrowded: boolean;

  constructor(
    private readonly stack: Stack,
    private readonly config: Config,
  ) {
    this.isCrowded = stack.kind === 'local' && asksForSeveralStacks(config);
  }

  /** None, if the stack keeps no files. It throws if they cannot be read. */
  async find(data: StoreData[]): Promise<AgentStore[]> {
    const allowed =
      this.stack.kind === 'local' ? this.config.allowOutside.map(posix.normalize) : [];
    const restores = restoresByItself(this.config) && !this.isCrowded;
    const link = new AgentLink(() => this.stack.startFileAgent(data), { restores, allowed });
    if (!(await link.start())) return [];
    this.link = link;
    // A database goes before the folder that it is in.
    const parts = [
      'databases',
      ...(allowed.length > 0 ? ['allowedDatabases' as const] : []),
      'files',
    ] as const;
    this.stores = parts.map((part) => new AgentStore(link, part));
    // This wakes those that have tables. If one cannot be read, its snapshot will say why.
    await Promise.allSettled(this.stores.map((store) => store.outline()));
    return this.stores;
  }

  /** Notes which files the requests of an execution changed. Returns its changes, with sets of files as one. */
  async account(looks: StoreLook[], changes: StateChange[]): Promise<StateChange[]> {
    // An unmarked request has no effects, but what it writes is the run's too.
    const duringRequests = looks.filter(({ isAtReply }) => isAtReply).flatMap(({ rows }) => rows);
    const own = [...changes, ...duringRequests].filter(({ store }) => isInFiles(store));
    if (own.length === 0) return withFileSets(changes);
    const names = own.map(({ thing, table, before, after }) =>
      thing ? String((after ?? before)?.path) : table,
    );
    const ofUser = await this.link?.call('noteCaused', [...new Set(names)]).catch(() => {});
    if (ofUser?.databases.length) throw usersDatabase(ofUser.databases);
    this.tellOf(ofUser?.changed ?? []);
    if (ofUser?.created.length && !this.stack.warnings.includes(MOVED))
      this.stack.warnings.push(MOVED);
    if (this.isCrowded) {
      this.giveUpOn(FILE_STORE, 'several workers share the folder', 'Run with --workers 1.');
      return withFileSets(changes.filter(({ store }) => !isInFiles(store)));
    }
    for (const store of this.stores) {
      if (own.some((change) => change.store === store.service)) store.isDormant = false;
    }
    return withFileSets(changes);
  }

  /** Returns the sentence for the user. */
  giveUpOn(
    store: string,
    reason: string,
    remedy = 'Test on less data, or restore it with --reset.',
  ): string {
    const name = store === FILE_STORE ? "the app's files" : "the app's SQLite databases";
    const text = `Heckler neither reads nor restores ${name}: ${reason}.`;
    if (!this.untried.some((other) => other.name === name)) {
      this.untried.push({ type: 'unread-state', name, text, remedy });
    }
    return text;
  }

  /** Names the first few of the user's own files that requests change. */
  private tellOf(changed: { path: string; copy?: string }[]): void {
    for (const { path, copy } of changed) {
      if (this.toldOf.has(path) || this.toldOf.add(path).size > MOST_NAMED) continue;
      const kept = copy
        ? `What it held before the run is in ${copy}.`
        : 'Heckler has no copy of it.';
      this.stack.warnings.push(`A request changed or removed your own ${path}. ${kept}`);
    }
  }
}

function usersDatabase(paths: string[]): HecklerError {
  return new HecklerError(
    'outside-store',
    `The test writes to your own SQLite database ${paths.join(', ')}, and so would every execution, with its faults.`,
    `Move it away or point the app at a new file, so that the run gets its own. If it may be changed, pass --allow-outside ${paths.join(',')}.`,
  );
}

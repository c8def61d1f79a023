import { Readable } from 'node:stream';
import type { ChangedRow } from '../../wire/changed-row';
import type { Repair, Store, StoredRow, Table, TouchedRows } from '../store';
import { addedIn, between, type RowBalance, differenceOf, removedIn } from './difference';
import { MOST_CHANGES, TooManyChanges } from './limits';
import { changedRows } from './row-changes';
import { StoreSnapshot } from './snapshot';

/** How one table differed from the snapshot when it was last looked at. */
interface Drift {
  table: Table;
  difference: RowBalance;
  /** The table has been dropped, or its columns have changed. */
  isGone?: boolean;
}

/** MySQL's triggers cannot be switched off, so putting one table back may disturb another. */
const RESTORE_PASSES = 3;

async function* nothing(): AsyncIterable<string[]> {}

async function* filtered(
  batches: AsyncIterable<StoredRow[]>,
  isKept: (row: StoredRow) => boolean,
): AsyncIterable<StoredRow[]> {
  for await (const batch of batches) yield batch.filter(isKept);
}

/** Follows one store from a snapshot: what changes in it, and how to undo that. */
export class Tracker {
  private drifts = new Map<string, Drift>();

  private constructor(private readonly snapshot: StoreSnapshot) {
    for (const table of snapshot.tables.values()) {
      this.drifts.set(layoutId(table), { table, difference: new Map() });
    }
  }

  static async start(store: Store): Promise<Tracker> {
    return new Tracker(await StoreSnapshot.take(store));
  }

  /** Whether, at the last look, a table with fixed columns had been created or altered. */
  get hasNewTables(): boolean {
    const { tables } = this.snapshot;
    return [...this.drifts.values()].some(
      ({ table }) => table.layout !== '' && tables.get(table.id)?.layout !== table.layout,
    );
  }

  /** How many versions of rows differed from the snapshot at the last look. */
  get distance(): number {
    return [...this.drifts.values()].reduce((sum, { difference }) => sum + difference.size, 0);
  }

  /** What has changed since the last look. If it fails, the next look makes up for it. */
  async look(store: Store): Promise<ChangedRow[]> {
    const present = new Map((await store.tables()).map((table) => [layoutId(table), table]));
    const drifts = new Map<string, Drift>();
    let changes: ChangedRow[] = [];
    for (const id of new Set([...this.drifts.keys(), ...present.keys()])) {
      const last = this.drifts.get(id);
      const drift = await this.driftOf(store, present.get(id), last);
      if (!drift) continue;
      drifts.set(id, drift);
      if (drift.difference === last?.difference) continue;
      const step = between(last?.difference ?? new Map(), drift.difference);
      changes = changes.concat(changedRows(drift.table, step));
      if (changes.length > MOST_CHANGES) throw new TooManyChanges();
    }
    this.drifts = drifts;
    return changes;
  }

  /** Puts the snapshot's rows back. Tables that have appeared since are emptied. */
  async restore(store: Store): Promise<{ undidSomething: boolean }> {
    await this.look(store);
    let passes = 0;
    for (; passes < RESTORE_PASSES && this.repairs().length > 0; passes++) {
      await store.restore(this.repairs());
      await this.look(store);
    }
    return { undidSomething: passes > 0 };
  }

  async rewind(store: Store): Promise<void> {
    await store.rewind?.(this.snapshot.counters);
  }

  discard(): Promise<void> {
    return this.snapshot.discard();
  }

  private async driftOf(store: Store, table?: Table, last?: Drift): Promise<Drift | undefined> {
    if (!table) {
      if (!last || last.isGone) return last;
      const difference = await differenceOf(this.rowsAtSnapshot(last.table), nothing());
      return { table: last.table, difference, isGone: true };
    }
    const isUnchanged = table.version !== null && table.version === last?.table.version;
    if (isUnchanged && !last.isGone) return last;
    const touched = last && !last.isGone && (await store.touchedRows?.(table, last.table));
    if (touched) return { table, difference: await this.differenceAfter(touched, last) };
    return { table, difference: await differenceOf(this.rowsAtSnapshot(table), store.rows(table)) };
  }

  private async differenceAfter({ keys, rows }: TouchedRows, last: Drift): Promise<RowBalance> {
    const isTouched = (row: StoredRow): boolean => keys.has(last.table.keyOf(row));
    const before = filtered(this.rowsAtSnapshot(last.table), isTouched);
    const untouched = [...last.difference].filter(([row]) => !isTouched(row));
    return new Map([...untouched, ...(await differenceOf(before, Readable.from([rows])))]);
  }

  private rowsAtSnapshot({ id, layout }: Table): AsyncIterable<string[]> {
    return this.snapshot.tables.get(id)?.layout === layout ? this.snapshot.rows(id) : nothing();
  }

  private repairs(): Repair[] {
    return [...this.drifts.values()].flatMap(({ table, difference, isGone }) => {
      const remove = addedIn(difference);
      const insert = removedIn(difference).filter((row) => !table.hasExpired?.(row));
      // A store with no fixed layout makes the table again when it gets a row.
      if (isGone && table.layout !== '' && insert.length > 0) {
        throw new Error(`the table ${table.name} was dropped or altered`);
      }
      return remove.length + insert.length > 0 ? { table, remove, insert } : [];
    });
  }
}

/** A table with other columns counts as another table. */
const layoutId = ({ id, layout }: Table): string => `${id} ${layout}`;

import { Readable } from 'node:stream';
import type { ChangedRow } from '../../wire/changed-row';
import type { Repair, Store, StoredRow, Table, TouchedRows } from '../store';
import { addedIn, between, type RowBalance, differenceOf, removedIn, tally } from './difference';
import { isHeartbeat } from './heartbeat';
import { MOST_CHANGES, TooManyChanges } from './limits';
import { changedRow, changedRows, pairedRows } from './row-changes';
import { StoreSnapshot } from './snapshot';
import { Structure } from './structure';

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

const balanceOf = (before: StoredRow[], after: StoredRow[]): Promise<RowBalance> =>
  differenceOf(Readable.from([before]), Readable.from([after]));

export interface RestoreTerms {
  /** Schemas and tables that have appeared are emptied, and not dropped. */
  keepsNewTables?: boolean;
  /** Whether only the app's own timers write to this row's table, so that it may be a heartbeat. */
  isUnprompted?(row: ChangedRow): boolean;
}

/** Follows one store from a snapshot: what changes in it, and how to undo that. */
export class Tracker {
  private drifts = new Map<string, Drift>();
  /** For each table, the heartbeats that are not put back. */
  private readonly kept = new Map<string, RowBalance>();
  private readonly startedAt = Date.now();

  private constructor(
    private readonly snapshot: StoreSnapshot,
    private readonly structure: Structure,
  ) {
    for (const table of snapshot.tables.values()) {
      this.drifts.set(layoutId(table), { table, difference: new Map() });
    }
  }

  static async start(store: Store): Promise<Tracker> {
    const snapshot = await StoreSnapshot.take(store);
    try {
      return new Tracker(snapshot, await Structure.of(store));
    } catch (error) {
      await snapshot.discard();
      throw error;
    }
  }

  /** Whether, at the last look, a table with fixed columns had been created or altered. */
  get hasNewTables(): boolean {
    const { tables } = this.snapshot;
    const isNew = ({ table }: Drift): boolean =>
      table.layout !== '' && !table.isByExtension && tables.get(table.id)?.layout !== table.layout;
    return this.structure.added.length > 0 || [...this.drifts.values()].some(isNew);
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
      const isForgotten =
        drift.isGone && drift.difference.size === 0 && !this.originalOf(drift.table);
      if (!isForgotten) drifts.set(id, drift);
      if (drift.difference === last?.difference) continue;
      const step = between(last?.difference ?? new Map(), drift.difference);
      changes = changes.concat(changedRows(drift.table, step));
      if (changes.length > MOST_CHANGES) throw new TooManyChanges();
    }
    const objects = await this.structure.look(store);
    this.drifts = drifts;
    return objects.concat(changes);
  }

  /** Puts the snapshot's rows back, and drops what has been created since. */
  async restore(store: Store, terms: RestoreTerms): Promise<{ undidSomething: boolean }> {
    await this.look(store);
    const unwanted = terms.keepsNewTables ? [] : this.structure.added;
    if (unwanted.length > 0) {
      await store.drop?.(unwanted);
      await this.look(store);
    }
    if (terms.isUnprompted) this.keepHeartbeats(terms.isUnprompted);
    let passes = 0;
    for (; passes < RESTORE_PASSES && this.repairs().length > 0; passes++) {
      await store.restore(this.repairs());
      await this.look(store);
    }
    return { undidSomething: passes + unwanted.length > 0 };
  }

  async rewind(store: Store): Promise<void> {
    await store.rewind?.(this.snapshot.counters);
  }

  async hasten(store: Store, how: string[]): Promise<boolean> {
    const rowsAddedTo = async (table: Table): Promise<StoredRow[]> => {
      const difference = await differenceOf(this.rowsAtSnapshot(table), store.rows(table));
      const rows = [...pairedRows(table, difference).values()];
      return rows.flatMap(({ before, after }) => (before === undefined && after) || []);
    };
    const tables = [...this.snapshot.tables.values()];
    return (await store.hasten?.(how, { tables, rowsAddedTo })) ?? false;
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
    const difference =
      (await this.differenceByAge(store, table)) ??
      (await differenceOf(this.rowsAtSnapshot(table), store.rows(table)));
    return { table, difference };
  }

  private async differenceAfter({ keys, rows }: TouchedRows, last: Drift): Promise<RowBalance> {
    const isTouched = (row: StoredRow): boolean => keys.has(last.table.keyOf(row));
    const before = this.originalOf(last.table)
      ? await this.snapshot.rowsWith(last.table, keys)
      : [];
    const untouched = [...last.difference].filter(([row]) => !isTouched(row));
    return new Map([...untouched, ...(await balanceOf(before, rows))]);
  }

  /** From the rewritten rows alone, if the count proves that all the snapshot's others are there. */
  private async differenceByAge(store: Store, table: Table): Promise<RowBalance | undefined> {
    const original = this.originalOf(table);
    const rewritten = original && (await store.rewrittenRows?.(table, original));
    if (!rewritten) return undefined;
    const before = await this.snapshot.rowsWith(table, new Set(rewritten.rows.map(table.keyOf)));
    const isWhole = before.length + rewritten.otherCount === this.snapshot.countOf(table.id);
    return isWhole ? balanceOf(before, rewritten.rows) : undefined;
  }

  private originalOf({ id, layout }: Table): Table | undefined {
    const original = this.snapshot.tables.get(id);
    return original?.layout === layout ? original : undefined;
  }

  private rowsAtSnapshot(table: Table): AsyncIterable<string[]> {
    return this.originalOf(table) ? this.snapshot.rows(table.id) : nothing();
  }

  private keepHeartbeats(isUnprompted: (row: ChangedRow) => boolean): void {
    for (const [id, { table, difference }] of this.drifts) {
      const kept: RowBalance = this.kept.get(id) ?? new Map();
      for (const [rowId, { before, after }] of pairedRows(table, between(kept, difference))) {
        if (before === undefined || after === undefined) continue;
        const row = changedRow(table, rowId, { before, after });
        if (!isHeartbeat(row, Date.now() - this.startedAt) || !isUnprompted(row)) continue;
        tally(kept, before, -1);
        tally(kept, after, 1);
        this.kept.set(id, kept);
      }
    }
  }

  private repairs(): Repair[] {
    return [...this.drifts].flatMap(([id, { table, difference: whole, isGone }]) => {
      const difference = between(this.kept.get(id) ?? new Map(), whole);
      const remove = addedIn(difference);
      const insert = removedIn(difference).filter((row) => !table.hasExpired?.(row));
      // A store with no fixed layout makes the table again when it gets a row.
      if (isGone && table.layout !== '' && insert.length > 0) {
        throw new Error(`the table ${table.name} was dropped or altered`);
      }
      const repair = { table, original: this.originalOf(table), remove, insert };
      return remove.length + insert.length > 0 ? repair : [];
    });
  }
}

/** A table with other columns counts as another table. */
const layoutId = ({ id, layout }: Table): string => `${id} ${layout}`;

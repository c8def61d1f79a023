import type { QueueRecords } from '../../../wire/late-work';
import { bareName } from '../../analysis/identity/tables';
import type { StateChange } from '../../model/state-change';
import type { StoreLook } from '../../model/store-look';

/** Marks the changes to tables and keys that the sidecars have seen a queue keep for itself. */
export function withQueueRecords(
  changes: StateChange[],
  looks: StoreLook[],
  records: QueueRecords[],
): StateChange[] {
  const known = records.map(({ store, pattern }) => ({ store, pattern: new RegExp(pattern) }));
  const fits = (store: string, name: string): boolean =>
    known.some((it) => it.store === store && it.pattern.test(name));
  // A statement may name the partition, while a change bears the name of the whole table.
  const partitioned = new Set(
    looks.flatMap(({ rows }) =>
      rows.flatMap(({ store, table, part }) =>
        part && fits(store, part) ? `${store} ${table}` : [],
      ),
    ),
  );
  return changes.map((change) => {
    const { store, table, isKey, before, after } = change;
    const name = isKey ? String((after ?? before)?.key) : bareName(table);
    const ofQueue =
      fits(store, name) || (!isKey && fits(store, table)) || partitioned.has(`${store} ${table}`);
    return ofQueue ? { ...change, ofQueue } : change;
  });
}

import type { ChangedRow } from '../../wire/changed-row';
import type { StoredRow, Table } from '../store';
import { addedIn, type RowBalance, removedIn } from './difference';

interface Versions {
  before?: StoredRow;
  after?: StoredRow;
}

export function changedRows(table: Table, step: RowBalance): ChangedRow[] {
  return [...pairedRows(table, step)].flatMap(([rowId, rows]) => {
    if (rows.before && !rows.after && table.hasExpired?.(rows.before)) return [];
    return changedRow(table, rowId, rows);
  });
}

/** Pairs each row that is gone with the new row that has its key, if there is one. */
export function pairedRows(table: Table, step: RowBalance): Map<string, Versions> {
  const pairs = new Map<string, Versions>();
  const place = (side: 'before' | 'after', rows: StoredRow[]): void => {
    // Where there is no primary key, equal rows are told apart by counting them.
    const seen = new Map<string, number>();
    for (const row of rows) {
      const key = table.keyOf(row);
      seen.set(key, (seen.get(key) ?? 0) + 1);
      const rowId = `${table.id} ${key} ${seen.get(key)}`;
      pairs.set(rowId, { ...pairs.get(rowId), [side]: row });
    }
  };
  place('before', removedIn(step));
  place('after', addedIn(step));
  return pairs;
}

export function changedRow(table: Table, rowId: string, rows: Versions): ChangedRow {
  const before = rows.before === undefined ? null : table.decode(rows.before);
  const after = rows.after === undefined ? null : table.decode(rows.after);
  const { idField, references, part, isKeyspace: isKey = false } = table;
  const name = isKey && idField ? String((after ?? before)?.[idField]) : table.name;
  return {
    table: name,
    ...(part && !name.endsWith(part) && { part }),
    isKey,
    idField,
    ...(references && { references }),
    rowId,
    before,
    after,
  };
}

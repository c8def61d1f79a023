// Makes two executions' data equal when they differ only in fresh ids and times, while keeping
// the links between records: an id becomes the name of the record that owns it, `<Charge 1>`.
import { canonical, compare, fingerprint } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Tables } from '../../../model/outcome';
import { Reader, type Row } from './reader';
import type { Volatility } from './volatility';

/** `owning` names the tables whose records own their ids; the others only refer to them. */
export function normalise(tables: Tables, owning: string[], volatility: Volatility): Tables {
  const reader = new Reader(volatility);
  const rows = Object.entries(tables)
    .sort(([a], [b]) => Number(owning.includes(b)) - Number(owning.includes(a)) || compare(a, b))
    .flatMap(([table, records]) =>
      records.map((record) => ({
        table,
        record,
        id: owning.includes(table) ? reader.ownId(table, record) : undefined,
      })),
    );
  reader.learnOwners(rows);

  const ordered = [...groupBy(sortRows(rows, reader), ({ table }) => table).values()];
  const names = new Map<Row | string, string>();
  const uses = new Map<Row | string, number>();
  for (const group of ordered) {
    group.forEach((row, index) => {
      names.set(row, `<${row.table} ${index + 1}>`);
      reader.read(row, (referent, { key }) => {
        uses.set(referent, (uses.get(referent) ?? 0) + 1);
        if (typeof referent === 'string' && !names.has(referent))
          names.set(referent, `<${row.table} ${index + 1} ${key}>`);
        return '';
      });
    });
  }
  const label = (referent: Row | string): string =>
    typeof referent === 'string' && uses.get(referent) === 1
      ? '<id>'
      : (names.get(referent) ?? '<id>');

  const normalised: Tables = Object.fromEntries(Object.keys(tables).map((table) => [table, []]));
  for (const group of ordered)
    normalised[group[0].table] = group.map((row) => reader.read(row, label));
  return normalised;
}

/** Orders records by their content and then by that of the records that they are linked to. */
function sortRows(rows: Row[], reader: Reader): Row[] {
  const described = rows.map((row) => {
    const referents: (Row | string)[] = [];
    const text = canonical(reader.read(row, (referent) => (referents.push(referent), '')));
    return { row, text, referents };
  });
  const links = groupBy(
    described.flatMap(({ text, referents }) => referents.map((referent) => ({ referent, text }))),
    ({ referent }) => referent,
  );
  const company = new Map(
    [...links].map(([referent, holders]) => [
      referent,
      fingerprint(holders.map(({ text }) => text).sort()),
    ]),
  );
  const tables = [...new Set(rows.map(({ table }) => table))];
  return described
    .map(({ row, text, referents }) => ({
      row,
      key: text + referents.map((referent) => company.get(referent)).join(),
    }))
    .sort(
      (a, b) => tables.indexOf(a.row.table) - tables.indexOf(b.row.table) || compare(a.key, b.key),
    )
    .map(({ row }) => row);
}

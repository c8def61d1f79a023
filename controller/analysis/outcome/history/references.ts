// Measures which columns hold the ids of other rows, where no foreign key says so. Such a value shifts
// with its row's id, as when a transaction is tried again. Any other number that shifts is news.
import { isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import { looksFresh } from '../../identity/fresh';
import { bareName } from '../../identity/tables';
import { ANY_TABLE } from '../values/links';
import type { RequestTrace } from './events';
import type { Roles } from './history';
import { wordsSent } from './words';
import type { StoredEffect } from './stored-effects';

const fieldsOf = ({ value }: StoredEffect): [string, unknown][] =>
  Object.entries(isRecord(value) ? value : {});

const columnOf = ({ records }: StoredEffect, field: string): string => `${records.name}.${field}`;

export function measureReferences(effects: StoredEffect[], traces: RequestTrace[]): Roles {
  const made = effects.filter(({ change }) => !change.before && change.idField && !change.isKey);
  const byId = groupBy(
    made,
    ({ request, change: { after, idField = '' } }) => `${request} ${after?.[idField]}`,
  );
  const sent = new Set(traces.flatMap(({ entries }) => entries.flatMap(wordsSent)));
  const cells = made.flatMap((row) =>
    fieldsOf(row)
      .filter(([field, value]) => field !== row.idField && value !== null)
      .map(([field, value]) => ({
        column: columnOf(row, field),
        text: String(value),
        // The other tables in which the same request made a row with that id.
        tables: (byId.get(`${row.request} ${value}`) ?? [])
          .map(({ change }) => change.table)
          .filter((table) => table !== row.change.table),
      })),
  );
  const roles: Roles = {};
  for (const [column, all] of groupBy(cells, (cell) => cell.column)) {
    const texts = new Set(all.map(({ text }) => text));
    // A position or a version counts from 1 beside the ids, and a quantity is the customer's own.
    const isNoChance = texts.size > 1 && ![...texts].some((it) => it === '1' || sent.has(it));
    const shared = all[0].tables.filter((table) =>
      all.every(({ tables }) => tables.includes(table)),
    );
    if (all.some(({ text, tables }) => tables.length > 0 && looksFresh(text)))
      roles[column] = { type: 'reference', to: ANY_TABLE };
    else if (isNoChance && shared[0])
      roles[column] = { type: 'reference', to: bareName(shared[0]) };
  }
  return roles;
}

/** What a foreign key declares prevails over what was measured. */
export function withReferences(row: StoredEffect, roles: Roles): StoredEffect {
  const references = fieldsOf(row).flatMap(([field]) => {
    const declared = Object.entries(row.change.references ?? {}).find(([name]) => name === field);
    const to = declared ? bareName(declared[1]) : roles[columnOf(row, field)]?.to;
    return to ? [[field, to] as const] : [];
  });
  return { ...row, references: Object.fromEntries(references) };
}

// Measures the writes that belong to no one request, because whichever comes first makes them: the time
// of a user's last login, say, or their row of default preferences. It takes two tests to show that:
//
//   one test:   POST /issues, which writes the row
//   another:    POST /uploads, which writes the same row ─▶ POST /issues, which succeeds without
import type { Records } from '../../../model/difference';
import { fingerprint, isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Period } from '../../../model/recording';
import { moneyIn } from '../values/money';
import { momentOf } from '../values/times';
import type { RequestTrace } from './events';
import type { Roles, SeenEffect } from './history';
import { isLink } from './survey';
import { fieldsChanged, type StoredEffect } from './stored-effects';

/** A row that one healthy run wrote. Its texts are digests. */
export interface RowUse {
  /** The same only for the same change to the same row. */
  row: string;
  /** The same for such a change, whoever's row it is. */
  kind: string;
  route: string;
  /** The routes that later succeeded, and made no such change. */
  spared: string[];
  /** The same run wrote it again, as one adds to a ledger. */
  isRepeated: boolean;
}

/** Only so many of one request's rows can turn out to be first uses. All count as evidence against one. */
const MOST_ROWS = 100;

export function rowUsesIn(rows: StoredEffect[], traces: RequestTrace[], period: Period): RowUse[] {
  const byRequest = groupBy(
    rows.filter(({ change }) => change.after && change.idField && !change.thing),
    ({ request }) => request,
  );
  const requests = traces
    .filter(({ entries: [{ record }] }) => record.reply?.class === 'success')
    .map(({ key, entries: [{ name }] }) => ({
      route: fingerprint([name.to, name.operation]),
      changes: (byRequest.get(key) ?? []).map((row) => digestsOf(row, period)),
    }));
  const byRow = groupBy(
    requests.flatMap(({ changes }) => changes),
    ({ row }) => row,
  );
  return requests.flatMap(({ route, changes }, at) =>
    changes.slice(0, MOST_ROWS).map((change) => {
      const spared = requests
        .slice(at + 1)
        .filter((later) => !later.changes.some(({ kind }) => kind === change.kind))
        .map((later) => later.route);
      const isRepeated = byRow.get(change.row)?.length !== 1;
      return { ...change, route, spared: [...new Set(spared)], isRepeated };
    }),
  );
}

/** From the rows that all the tests wrote. The roles go by the kind of change. */
export function measureFirstUses(uses: RowUse[]): Roles {
  const goesToFirst = (alike: RowUse[]): boolean => {
    const writers = new Set(alike.map(({ route }) => route));
    return alike.some(({ route, spared }) => spared.some((it) => it !== route && writers.has(it)));
  };
  const repeated = new Set(uses.flatMap(({ kind, isRepeated }) => (isRepeated ? kind : [])));
  const single = uses.filter(({ kind }) => !repeated.has(kind));
  const proven = [...groupBy(single, ({ row }) => row).values()].filter(goesToFirst);
  return Object.fromEntries(proven.map(([{ kind }]) => [kind, { type: 'internal' }]));
}

/** The records that an effect is one of, if it is a first use. */
export function asFirstUse(effect: SeenEffect, roles: Roles, period: Period): Records | undefined {
  const { records, before, value } = effect;
  if (!records || moneyIn(value) !== undefined || !roles[digestsOf(effect, period).kind])
    return undefined;
  if (before)
    return { type: 'column', name: `${records.name}.${fieldsChanged(before, value).join('+')}` };
  if (roles[records.name]?.type !== 'met')
    return { type: 'table', name: `${records.name} (first use)` };
}

function digestsOf(
  { name, before, value, idField = '' }: SeenEffect,
  period: Period,
): Pick<RowUse, 'row' | 'kind'> {
  const row = isRecord(value) ? value : {};
  const fields = before ? fieldsChanged(before, row) : Object.keys(row);
  const written = fields
    .filter((field) => field !== idField)
    .map((field) => [field, momentOf(String(row[field]), period) ? 'a time' : row[field]] as const);
  // A new row is known by whom it belongs to, since its request may go on to fill it in.
  const owners = before ? [] : written.filter(([field]) => isLink(field));
  return owners.length > 0
    ? { row: fingerprint([name, owners]), kind: fingerprint([name]) }
    : {
        row: fingerprint([name, before ? row[idField] : null, written]),
        kind: fingerprint([name, written]),
      };
}

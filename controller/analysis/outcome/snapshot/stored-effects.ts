// The rows, keys and documents that changed in the stores which Heckler reads.
import { canonical, isRecord } from '../../../model/fingerprint';
import type { StateChange } from '../../../model/state-change';
import type { RequestTrace } from './requests';
import type { SeenEffect } from './snapshot';

const TIME_FIELD = /(_at|At)$/;

export function storedEffects(changes: StateChange[], traces: RequestTrace[]): SeenEffect[] {
  const requests = new Map<string | null, string>(
    traces.flatMap(({ key, entries }) => entries.map(({ record }) => [record.key, key] as const)),
  );
  const templates = keyTemplates(traces);
  const tableOf = ({ store, table, isKey, before, after }: StateChange): string =>
    (isKey && templates.get(`${store} ${(after ?? before)?.key}`)) || table;
  return changes.map((change) => ({
    ...namesOf({ ...change, table: tableOf(change) }),
    source: change.bookkeeping ? 'bookkeeping' : 'store',
    request: requests.get(change.entryKey),
    value: change.after ?? change.before,
    before: (change.after && change.before) ?? undefined,
    idField: change.idField,
  }));
}

/** The healthy runs teach which parts of a key vary, as they do for `SET cart:17`. */
function keyTemplates(traces: RequestTrace[]): Map<string, string> {
  const keyIn = (operation: string): string => operation.slice(operation.indexOf(' ') + 1);
  const templated = traces
    .flatMap(({ caused }) => caused)
    .filter(({ name, record }) => name.operation !== record.operation);
  return new Map(
    templated.map(({ name, record }) => [
      `${record.to} ${keyIn(record.operation)}`,
      keyIn(name.operation),
    ]),
  );
}

function namesOf(change: StateChange): Pick<SeenEffect, 'name' | 'noun'> {
  const { store, table, isKey, before, after } = change;
  const thing = isKey ? `key ${table}` : singular(table);
  if (!before) return { name: `${store} ${table}`, noun: thing };
  if (!after) return { name: `${store} ${table} (removed)`, noun: `removal of the ${thing}` };
  const [field] = fieldsChanged(before, after);
  const what = field === undefined || isKey ? thing : `${thing}'s ${field}`;
  return { name: `${store} ${table} (updated)`, noun: `update of the ${what}` };
}

/** Times apart, which any update changes. */
export function fieldsChanged(before: unknown, after: unknown): string[] {
  if (!isRecord(before) || !isRecord(after)) return [];
  return Object.keys(after).filter(
    (name) => !TIME_FIELD.test(name) && canonical(before[name]) !== canonical(after[name]),
  );
}

/** `credit_purchases` holds a `credit purchase`. */
const singular = (table: string): string =>
  table
    .replace(/^.*\./, '')
    .replaceAll('_', ' ')
    .replace(/ies$/, 'y')
    .replace(/(?<=ss|x|ch|sh)es$|(?<![su])s$/, '');

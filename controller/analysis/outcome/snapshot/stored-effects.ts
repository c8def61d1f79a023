// The rows, keys and documents that changed in the stores which Heckler reads.
import type { StateChange } from '../../../model/state-change';
import type { RequestTrace } from './requests';
import type { SeenEffect } from './snapshot';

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

function namesOf({ store, table, before, after }: StateChange): Pick<SeenEffect, 'name' | 'noun'> {
  if (!before) return { name: `${store} ${table}`, noun: `record in ${table}` };
  if (!after) return { name: `${store} ${table} (removed)`, noun: `removal from ${table}` };
  return { name: `${store} ${table} (updated)`, noun: `update of ${table}` };
}

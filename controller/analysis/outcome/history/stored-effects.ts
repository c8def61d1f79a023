// The rows, keys and documents that changed in the stores which Heckler reads.
import type { Records } from '../../../model/difference';
import { canonical, fingerprint, isRecord } from '../../../model/fingerprint';
import type { Period, Recording } from '../../../model/recording';
import type { StateChange } from '../../../model/state-change';
import { type StorePlace, writesTo } from '../../identity/tables';
import { momentOf } from '../values/times';
import { type CallEvent, deliveriesOf, type RequestTrace, wasCarriedOut } from './events';
import type { SeenEffect } from './history';
import { asSetting, looksOfName } from './looks';

const TIME_FIELD = /(_at|At)$/;
const NAME_FIELD = /(^|_)(name|title|slug|code|key)$/i;
const LONGEST_LABEL = 40;
/** A store may round a time to the second. */
const CLOCK_SLACK_MS = 2000;

export const UPDATED = ' (updated)';

export interface StoredEffect extends SeenEffect {
  records: Records;
  change: StateChange;
}

/** `faultAt` is when the first fault fired, if one did. */
export function storedEffects(
  { stateChanges = [], period }: Pick<Recording, 'stateChanges' | 'period'>,
  traces: RequestTrace[],
  faultAt = -Infinity,
): StoredEffect[] {
  const causes = new Map<string | null, { trace: RequestTrace; answeredAt: number }>(
    traces.flatMap((trace) =>
      trace.entries.map(({ record }) => [record.key, { trace, answeredAt: record.endedAt }]),
    ),
  );
  const templates = keyTemplates(traces);
  return stateChanges.map((change) => {
    const { store, isKey, before, after, idField, entryKey, seenAt = Infinity } = change;
    const value = after ?? before;
    const table = (isKey && templates.get(`${store} ${value?.key}`)) || change.table;
    const { trace, answeredAt = -Infinity } = causes.get(entryKey) ?? {};
    const writes = trace?.caused.filter((call) => isWriteTo(call, change)) ?? [];
    const setting = isKey || change.thing ? undefined : asSetting(value);
    const word = setting && looksOfName(setting.name)?.word;
    const family = word && `*${word}*`;
    // An expiry is another in every run.
    const held = momentOf(String(setting?.value), period) ? 'a time' : setting?.value;
    return {
      ...namesOf({ ...change, table }),
      source: 'store',
      records: {
        type: change.thing ? 'files' : isKey || family ? 'keys' : 'table',
        name: `${store} ${table}${family ? ` ${family}` : ''}`,
      },
      setting:
        setting && !(before && after) ? fingerprint([store, table, setting.name, held]) : undefined,
      change,
      request: trace?.key,
      value,
      before: (after && before) ?? undefined,
      idField,
      label: isKey || change.kind ? undefined : labelOf(change),
      stamped: stampedIn(change, period),
      writes: writes.reduce((sum, { record }) => sum + deliveriesOf(record), 0),
      afterFault: writes.some(({ record }) => record.startedAt > faultAt),
      prompt: seenAt <= answeredAt,
      beforeFault: seenAt < faultAt,
    };
  });
}

export const placeOf = ({ table, isKey, before, after }: StateChange): StorePlace => ({
  table: isKey ? String((after ?? before)?.key) : table,
  isKey,
});

export const isWriteTo = ({ record }: CallEvent, change: StateChange): boolean =>
  record.to === change.store && wasCarriedOut(record) && writesTo(record, placeOf(change));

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
  const thing = change.thing ?? (change.kind ? table : isKey ? `key ${table}` : singular(table));
  if (!before) return { name: `${store} ${table}`, noun: thing };
  if (!after) return { name: `${store} ${table} (removed)`, noun: `removal of the ${thing}` };
  const field = fieldsChanged(before, after).find((name) => !TIME_FIELD.test(name));
  const saysAll = [undefined, thing].includes(field) || (change.thing ?? change.kind ?? isKey);
  const what = saysAll ? thing : `${thing}'s ${field}`;
  return { name: `${store} ${table}${UPDATED}`, noun: `update of the ${what}` };
}

function labelOf({ before, after, thing }: StateChange): string | undefined {
  const record = after ?? before ?? {};
  if (thing) return String(record.name ?? record.path);
  return Object.entries(record)
    .flatMap(([field, value]) => (NAME_FIELD.test(field) && typeof value === 'string' ? value : []))
    .find((value) => value !== '' && value.length <= LONGEST_LABEL);
}

export function fieldsChanged(before: unknown, after: unknown): string[] {
  if (!isRecord(before) || !isRecord(after)) return [];
  return Object.keys(after).filter((name) => canonical(before[name]) !== canonical(after[name]));
}

/** Such a field says when its row was last touched, whatever it is called. */
function stampedIn({ before, after }: StateChange, period: Period): string[] {
  const timeOf = (value: unknown): number => momentOf(String(value), period)?.ms ?? NaN;
  return fieldsChanged(before, after).filter((field) => {
    const [was, is] = [timeOf(before?.[field]), timeOf(after?.[field])];
    return was < is && is >= period.from - CLOCK_SLACK_MS && is <= period.to + CLOCK_SLACK_MS;
  });
}

/** `credit_purchases` holds a `credit purchase`. */
const singular = (table: string): string =>
  table
    .replace(/^.*\./, '')
    .replaceAll('_', ' ')
    .replace(/ies$/, 'y')
    .replace(/(?<=ss|x|ch|sh)es$|(?<![su])s$/, '');

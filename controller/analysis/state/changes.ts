// From the looks at the stores to what each entry request did to each row.
import type { CallRecord } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type { Traffic } from '../../model/recording';
import type { StateChange } from '../../model/state-change';
import type { StoreLook } from '../../model/store-look';
import { scrub } from '../identity/template';
import { ChangeCauses } from './causes';
import { netChanges } from './net-changes';

type CausedRow = StoreLook['rows'][number] & { entry: CallRecord; seenAt: number };

/** `redact` is for keys, which become names and may hold a secret. */
export function stateChangesOf(
  looks: StoreLook[],
  traffic: Traffic,
  redact: (text: string) => string,
): StateChange[] {
  const steps = causedRows(looks, traffic).map((step, order) => ({ ...step, order }));
  const histories = groupBy(steps, ({ store, rowId }) => `${store} ${rowId}`);
  const changes = [...histories.values()].flatMap(netChanges).sort((a, b) => a.order - b.order);
  return changes.map((change) => {
    const { store, table, isKey, kind, thing, idField, references } = change;
    const { before, after, entry, seenAt } = change;
    return {
      store,
      table: isKey || kind ? redact(scrub(table)) : table,
      isKey,
      kind,
      thing,
      idField,
      references,
      before,
      after,
      entryKey: entry.key,
      seenAt,
    };
  });
}

function causedRows(looks: StoreLook[], traffic: Traffic): CausedRow[] {
  const causes = new ChangeCauses(traffic);
  return looks.flatMap(({ startedAt, endedAt, rows }, index) => {
    const from = looks[index - 1]?.startedAt ?? -Infinity;
    return [...groupBy(rows, ({ store }) => store)].flatMap(([store, own]) => {
      const span = { from, lookedAt: startedAt, to: endedAt };
      const causeOf = causes.within(store, span);
      const fieldsOfOthers = causes.fieldsOfOthers(store, span);
      return own.flatMap((row) => {
        const entry = causeOf(row);
        if (!entry) return [];
        return inSteps({ ...row, entry, seenAt: endedAt }, fieldsOfOthers(row, entry));
      });
    });
  });
}

/** A step for each other request's fields, and then one for the rest. */
function inSteps(whole: CausedRow, fieldsOfOthers: Map<CallRecord, string[]>): CausedRow[] {
  const steps: CausedRow[] = [];
  let { before } = whole;
  for (const [entry, fields] of fieldsOfOthers) {
    const after = { ...before, ...Object.fromEntries(fields.map((it) => [it, whole.after?.[it]])) };
    steps.push({ ...whole, entry, before, after });
    before = after;
  }
  return [...steps, { ...whole, before }];
}

// From the looks at the stores to what each entry request did to each row.
import type { CallRecord } from '../../../wire/call';
import { canonical } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Traffic } from '../../model/recording';
import type { StateChange } from '../../model/state-change';
import type { StoreLook } from '../../model/store-look';
import { scrub } from '../identity/template';
import { ChangeCauses } from './causes';

type CausedRow = StoreLook['rows'][number] & { entry: CallRecord; seenAt: number };

/** `redact` is for keys, which become names and may hold a secret. */
export function stateChangesOf(
  looks: StoreLook[],
  traffic: Traffic,
  redact: (text: string) => string,
): StateChange[] {
  const histories = groupBy(
    causedRows(looks, traffic),
    ({ entry, store, rowId }) => `${entry.key} ${store} ${rowId}`,
  );
  // Only the net change counts, since which steps a look happens to catch is a matter of timing.
  return [...histories.values()].flatMap((steps) => {
    const [{ store, table, isKey, kind, thing, idField, references, before, entry }] = steps;
    const { after, seenAt } = steps.at(-1) as CausedRow;
    if (canonical(before) === canonical(after)) return [];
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
      const causeOf = causes.within(store, { from, lookedAt: startedAt, to: endedAt });
      return own.flatMap((row) => {
        const entry = causeOf(row);
        return entry ? { ...row, entry, seenAt: endedAt } : [];
      });
    });
  });
}

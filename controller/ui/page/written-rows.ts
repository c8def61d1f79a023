// A store shows which rows changed, not which statement changed them. Their values tell.
import { groupBy } from '../../model/group';
import type { CallDetail, ExecutionDetail } from '../../model/result/detail';
import type { ShownChange } from '../../model/state-change';

const VERBS = { added: /^insert/i, removed: /^(delete|del|unlink)\b/i, changed: /^update/i };

export const changeIn = ({ before, after }: ShownChange): keyof typeof VERBS =>
  !before ? 'added' : !after ? 'removed' : 'changed';

/** By the id of a call. A row that no call names, as a trigger's or a file, is on none. */
export function rowsByCall({ calls, rows = [] }: ExecutionDetail): Map<string, ShownChange[]> {
  const writes = calls.filter(
    ({ write, parent, fault }) => write && parent !== null && fault?.phase !== 'before',
  );
  const placed = rows.flatMap((row) => writersOf(row, writes).map(({ id }) => ({ id, row })));
  return new Map(
    [...groupBy(placed, ({ id }) => id)].map(([id, own]) => [id, own.map(({ row }) => row)]),
  );
}

/** Of the writes to its table, those that carry the most of its values. */
function writersOf(row: ShownChange, writes: CallDetail[]): CallDetail[] {
  const naming = writes.filter((call) => names(call, row));
  // Behind a pooler, no call goes to the store's own service.
  const direct = naming.filter(({ to }) => to === row.store);
  const candidates = direct.length > 0 ? direct : naming.filter((it) => it.protocol !== 'http');
  const values = Object.values(row.after ?? row.before ?? {}).map(String);
  const scoreOf = ({ actual, request }: CallDetail): number => {
    const words = new Set(wordsOf(`${actual} ${request.body}`));
    const carried = values.filter((value) => wordsOf(value).every((word) => words.has(word)));
    return carried.length + (VERBS[changeIn(row)].test(actual) ? 0.5 : 0);
  };
  const scores = candidates.map(scoreOf);
  return candidates.filter((_, index) => scores[index] === Math.max(...scores));
}

function names({ actual }: CallDetail, row: ShownChange): boolean {
  const { key } = row.after ?? row.before ?? {};
  const table = row.table.toLowerCase().split('.').at(-1) ?? '';
  return actual.split(' ').includes(String(key)) || wordsOf(actual.toLowerCase()).includes(table);
}

const wordsOf = (text: string): string[] => text.match(/[\w$-]+/g) ?? [];

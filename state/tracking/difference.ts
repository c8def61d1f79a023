import { BATCH_ROWS, type StoredRow } from '../store';
import { MOST_CHANGES, TooManyChanges } from './limits';

/** How many more times each row is present than before: 1 for a new one, -1 for one that is gone. */
export type RowBalance = Map<StoredRow, number>;

/** A changed row counts twice, and either side may be some batches ahead of the other. */
const MOST_UNMATCHED = 2 * MOST_CHANGES + 4 * BATCH_ROWS;

/**
 * Reads both sides in step. A row waits in memory only until its equal arrives from the other
 * side, so while the orders are much the same, memory grows with the changes and not with the rows.
 */
export async function differenceOf(
  before: AsyncIterable<StoredRow[]>,
  after: AsyncIterable<StoredRow[]>,
): Promise<RowBalance> {
  const difference: RowBalance = new Map();
  const earlier = { batches: before[Symbol.asyncIterator](), sign: -1, count: 0, done: false };
  const later = { batches: after[Symbol.asyncIterator](), sign: 1, count: 0, done: false };
  try {
    while (!earlier.done || !later.done) {
      const side = later.done || (!earlier.done && earlier.count < later.count) ? earlier : later;
      const step = await side.batches.next();
      side.done = step.done ?? false;
      if (step.done) continue;
      side.count += step.value.length;
      for (const row of step.value) tally(difference, row, side.sign);
      if (difference.size > MOST_UNMATCHED) throw new TooManyChanges();
    }
    return difference;
  } finally {
    await later.batches.return?.();
  }
}

/** What happened between two differences from the same snapshot. */
export function between(earlier: RowBalance, later: RowBalance): RowBalance {
  const step = new Map(later);
  for (const [row, count] of earlier) tally(step, row, -count);
  return step;
}

export const addedIn = (difference: RowBalance): StoredRow[] => rowsWith(1, difference);
export const removedIn = (difference: RowBalance): StoredRow[] => rowsWith(-1, difference);

function rowsWith(sign: number, difference: RowBalance): StoredRow[] {
  return [...difference].flatMap(([row, count]) =>
    Array<StoredRow>(Math.max(0, sign * count)).fill(row),
  );
}

export function tally(difference: RowBalance, row: StoredRow, count: number): void {
  const sum = (difference.get(row) ?? 0) + count;
  if (sum === 0) difference.delete(row);
  else difference.set(row, sum);
}

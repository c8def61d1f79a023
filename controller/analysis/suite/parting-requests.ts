// A page may send one more request just as its test ends. Whether that arrives is chance, so no plan can count on it.
import type { Call } from '../../model/call';
import type { Traffic } from '../../model/recording';
import { identify } from '../identity/identify';
import type { Naming } from '../identity/naming';
import { CallTree } from '../identity/path';

/** Among the calls of the last run: the reads that it ends with and another run lacks, with all beneath them. */
export function partingCalls(calls: Call[], runs: Traffic[], naming: Naming): Call[] {
  const tree = new CallTree(calls);
  const sent = runs.map(({ records }) => identify(records, naming).map(({ name }) => name.id));
  const entries = tree
    .childrenOf(null)
    .filter(({ id }) => tree.childrenOf(id).length > 0)
    .sort((a, b) => a.startMs - b.startMs);
  const last = entries.findLastIndex(
    ({ id, write }) => write || sent.every((ids) => ids.includes(id)),
  );
  if (last < 0) return [];
  return entries.slice(last + 1).flatMap((entry) => [entry, ...tree.descendantsOf(entry.id)]);
}

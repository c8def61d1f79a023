// Where a request is worth holding while a second one runs.
import type { Call } from '../../model/call';
import type { CallTree } from '../identity/path';
import { mayShow } from './touches';

/** BEGIN and its like are no writes, and read nothing either. */
const READS_NOTHING = /^(begin|start|savepoint|release|rollback|commit|end|abort\w*|queue)\b/i;

/** The calls that a request waits for, in the order that they started. */
export function awaitedCalls(entry: Call, tree: CallTree): Call[] {
  const beneath = (call: Call): Call[] =>
    tree
      .childrenOf(call.id)
      .filter((child) => !child.delivery && !child.callback && child.endMs <= call.endMs)
      .flatMap((child) => [child, ...beneath(child)]);
  return beneath(entry).sort((a, b) => a.startMs - b.startMs);
}

/**
 * The last read before each write to something that has been read. While it is held, every earlier
 * read goes stale too, so a later write needs a point of its own only if a later read leads to it.
 */
export function racePointsOf(entry: Call, tree: CallTree): Call[] {
  const calls = awaitedCalls(entry, tree);
  const reads = calls.filter(
    // An outside host's recorded answer is the same whichever request comes first.
    ({ write, unanswered, streamed, outside, operation }) =>
      !write && !unanswered && !streamed && !outside && !READS_NOTHING.test(operation),
  );
  const readsBefore = (write: Call): Call[] =>
    reads
      .filter(({ to, endMs }) => to === write.to && endMs <= write.startMs)
      .sort((a, b) => a.endMs - b.endMs);

  const writes = calls.filter(({ write }) => write);
  const points: Call[] = [];
  for (const write of writes) {
    const since = points.at(-1)?.endMs ?? -Infinity;
    const fresh = readsBefore(write).filter(({ endMs }) => endMs > since);
    if (fresh.some((read) => mayShow(read, write))) points.push(...fresh.slice(-1));
  }
  if (points.length > 0 || !entry.write) return points;
  // A view, a trigger or a script may tie a read to a write whose names have nothing in common.
  return writes.flatMap((write) => readsBefore(write).slice(-1)).slice(0, 1);
}

// How long a call is held for other work. A hold that outlasts its caller's patience is a timeout,
// which is another fault, so such a run is made again with a shorter hold.
import type { CallRecord } from '../../../wire/call';
import { parseFault } from '../../../wire/faults';
import type { Call } from '../../model/call';
import type { Fault, Plan, Staging } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { CallTree } from '../identity/path';
import { RecordTree } from '../identity/record-tree';
import { callOf } from '../search/plan';

/** It yields each plan that is to be run, and is given the recording. */
export type Runs<Result> = Generator<Plan, Result, Recording>;

const MOST_SHORTENINGS = 3;

/** The other work may be the first to need a new connection, on a machine that is busy. */
const withRoom = (healthyMs: number): number => Math.round(1000 + 3 * healthyMs);

export const holdForSecond = (entry: Call, point: Call, tree: CallTree): Staging['hold'] => ({
  path: tree.pathTo(point),
  at: 'reply',
  limitMs: withRoom(entry.endMs - entry.startMs),
});

/** Gives an `overtaken` fault the work that it waits for. After a repair there may be none. */
export function withPassingWork(fault: Fault, healthy: CallTree): Fault {
  if (!parseFault(fault.kind).interference.waits) return fault;
  const held = healthy.get(callOf(fault).id);
  const calls = (held?.passing?.calls ?? []).flatMap((id) => healthy.get(id) ?? []);
  const endOf = (call: Call): number =>
    Math.max(call.endMs, ...healthy.childrenOf(call.id).map(({ endMs }) => endMs));
  const hold = {
    path: fault.path,
    at: held?.passing?.at ?? 'reply',
    limitMs: withRoom(Math.max(0, ...calls.map((call) => endOf(call) - (held?.startMs ?? 0)))),
    passing: calls.map((call) => healthy.pathTo(call)),
    // Some receivers answer first, and then do the work.
    lingerMs: Math.round(3 * Math.max(0, ...calls.map((call) => endOf(call) - call.endMs))) + 50,
  };
  return { ...fault, staging: { hold } };
}

export function* runWithinPatience(staged: Plan): Runs<Recording> {
  let plan = staged;
  for (let left = MOST_SHORTENINGS; ; left--) {
    const recording = yield plan;
    const patienceMs = timeUntilGivenUp(recording.records);
    if (patienceMs === undefined || left === 0) return recording;
    plan = plan.map(({ staging, ...fault }) => {
      const hold = staging?.hold && { ...staging.hold, limitMs: Math.round(patienceMs / 2) };
      return { ...fault, staging: { ...staging, hold } };
    });
  }
}

/** For the held call, a request above it, or a call that was stuck behind it. Undefined if every caller waited. */
function timeUntilGivenUp(records: CallRecord[]): number | undefined {
  const held = records.find((call) => call.held);
  if (!held) return undefined;
  const tree = new RecordTree(records);
  const times = records
    .filter((call) => call.to === held.to && !call.second && !call.callback && !call.delivery)
    .filter(({ startedAt }) => startedAt >= held.startedAt && startedAt <= held.endedAt)
    .concat(tree.lineOf(held).filter(({ ending }) => ending === 'abandoned'))
    .flatMap((call) => {
      if (call.ending === 'abandoned') return call.endedAt;
      const caller = tree.call(call.parentKey);
      const answeredAt = caller?.answeredAt ?? caller?.endedAt ?? Infinity;
      return caller?.reply?.class !== 'success' && answeredAt < call.endedAt ? answeredAt : [];
    });
  return times.length > 0 ? Math.min(...times) - held.startedAt : undefined;
}

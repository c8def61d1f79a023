// Recognises the work of one execution when it turns up after that execution has ended.
import type { CallRecord, CallShape } from '../../../wire/call';
import type { LateCall } from '../../../wire/late-work';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Trail } from '../../model/late-work';
import type { Traffic } from '../../model/recording';
import { RecordTree } from '../identity/record-tree';
import { unrecovered } from './awaited';
import { hasFailed, kindKeyOf, requestKeyOf } from './kinds';

/** What an execution's stragglers could be known by. */
export interface Footprint {
  isFaulted: boolean;
  /** The ids in its calls, and its failed requests, that no other execution has had. */
  own: Set<number | string>;
  /** The kinds of call that failed, and were not made again with success. */
  unrecovered: Set<string>;
}

export interface Straggler<Origin> {
  call: CallShape & { heardAt?: number };
  /** One, unless it carries the ids of several, as a batch does. The latest comes last. */
  origins: Origin[];
}

/** Remembers what all executions have had in common, to tell what was one's alone. */
export class Footprints {
  private readonly seen = new Set<number | string>();
  private readonly mostWhenHealthy = new Map<string, number>();
  /** Those of unmarked requests too, which leave no records. */
  private readonly lateWhenHealthy = new Set<string>();
  private count = 0;

  /** Takes from the `recent` ones whatever this execution has too. */
  add({ records, trail }: Traffic, isFaulted: boolean, recent: Footprint[]): Footprint {
    const failures = unrecovered(records).filter(mayBeTriedAgain);
    const requests = records.filter(({ write }) => write).map(requestDigestOf);
    const marks = [...(trail?.values ?? []), ...requests];
    const failed = new Set(failures.map(requestDigestOf));
    const own = marks.filter(
      (it) => !this.seen.has(it) && (typeof it === 'number' || failed.has(it)),
    );
    for (const mark of marks) {
      this.seen.add(mark);
      for (const footprint of recent) footprint.own.delete(mark);
    }
    this.count++;
    // Every COMMIT looks the same.
    const kinds = failures.filter(({ endsTransaction }) => !endsTransaction).map(kindKeyOf);
    return { isFaulted, own: new Set(own), unrecovered: new Set(kinds) };
  }

  isMadeWhenHealthy(call: CallShape): boolean {
    const kind = kindKeyOf(call);
    return this.mostWhenHealthy.has(kind) || this.lateWhenHealthy.has(kind);
  }

  countHealthy({ records, trail }: Traffic): void {
    for (const call of trail?.lateCalls ?? [])
      if (call.cause !== null) this.lateWhenHealthy.add(kindKeyOf(call));
    for (const [kind, { length }] of groupBy(records, kindKeyOf)) {
      this.mostWhenHealthy.set(kind, Math.max(length, this.mostWhenHealthy.get(kind) ?? 0));
    }
  }

  /** Among the calls between two executions, where none should be. */
  between<Origin extends Footprint>({ lateCalls }: Trail, recent: Origin[]): Straggler<Origin>[] {
    return lateCalls
      .map((call) => ({ call, origins: this.byValue(call, recent) ?? byFailure(call, recent) }))
      .filter(({ origins }) => origins.length > 0);
  }

  /**
   * A call that the healthy test makes just as often is its own, unless it carries the ids of an
   * execution in which such a call failed.
   */
  within<Origin extends Footprint>(
    { records, trail }: Traffic,
    recent: Origin[],
  ): Straggler<Origin>[] {
    const tree = new RecordTree(records);
    const isSurplus = this.surplusIn(records, tree);
    const byKind = groupBy(records, kindKeyOf);
    const wasRepeated = (call: CallRecord): boolean =>
      (byKind.get(kindKeyOf(call))?.length ?? 0) > this.usualCountOf(call);
    // A second charge brings a second webhook, and that a second job with all its calls.
    const hasSurplusCause = ({ cause }: LateCall): boolean => {
      const record = tree.call(cause);
      return (
        record !== undefined &&
        tree.lineOf(record).some((above) => above.write && wasRepeated(above))
      );
    };
    const ofLateCall = (call: LateCall): Origin[] => {
      if (call.attribution === 'message') return [];
      if (isSurplus(call))
        return this.byValue(call, recent) ?? (hasSurplusCause(call) ? [] : byFailure(call, recent));
      const origins = this.byValue(call, recent) ?? [];
      return this.isMadeWhenHealthy(call) ? byFailure(call, origins) : origins;
    };
    const ofRetry = (call: CallRecord): Origin[] =>
      recent.filter(({ own }) => own.has(requestDigestOf(call)));
    return [
      ...(trail?.lateCalls ?? []).map((call) => ({ call, origins: ofLateCall(call) })),
      ...records.filter(isSurplus).map((call) => ({ call, origins: ofRetry(call) })),
    ].filter(({ origins }) => origins.length > 0);
  }

  /** Until a second execution has been seen, a constant looks like an id. */
  private byValue<Origin extends Footprint>(call: LateCall, recent: Origin[]): Origin[] | null {
    const origins = recent.filter(({ own }) => call.values.some((value) => own.has(value)));
    return this.count >= 2 && origins.length > 0 ? origins : null;
  }

  /** Whether there are more such calls than when healthy, with nothing here to account for that. */
  private surplusIn(records: CallRecord[], tree: RecordTree): (call: CallShape) => boolean {
    const repeatsWork = (call: CallRecord): boolean =>
      call.second ?? (hasFailed(call) ? tree.isUnawaited(call) : call.fault !== undefined);
    if (records.some(repeatsWork)) return () => false;
    const byKind = groupBy(records, kindKeyOf);
    return (call) => {
      const alike = byKind.get(kindKeyOf(call)) ?? [];
      return alike.length > this.usualCountOf(call) + alike.filter(hasFailed).length;
    };
  }

  private usualCountOf(call: CallShape): number {
    return this.mostWhenHealthy.get(kindKeyOf(call)) ?? Infinity;
  }
}

/** Stragglers are looked for only once another execution has run, which may be long after they came. */
export function greatestLateness(
  stragglers: Straggler<{ endedAt: number }>[],
  now: number,
): number {
  // One call may be here twice: as it was heard of, and as a record, which has no such time.
  const heard = stragglers.filter(({ call }) => call.heardAt !== undefined);
  const latenesses = (heard.length > 0 ? heard : stragglers).map(
    ({ call, origins }) => (call.heardAt ?? now) - (origins[0]?.endedAt ?? now),
  );
  return Math.max(0, ...latenesses);
}

/**
 * A call that the execution's end overtook has not failed. And one that only its time ties to the test
 * may be a slow poller's, which comes again whatever became of it.
 */
const mayBeTriedAgain = ({ fault, ending, attribution }: CallRecord): boolean =>
  fault !== undefined || (ending !== 'unfinished' && attribution !== 'elimination');

function byFailure<Origin extends Footprint>(call: CallShape, recent: Origin[]): Origin[] {
  const kind = kindKeyOf(call);
  return recent
    .filter(({ isFaulted, unrecovered }) => isFaulted && unrecovered.has(kind))
    .slice(-1);
}

const requestDigestOf = (call: CallRecord): string => fingerprint(requestKeyOf(call));

// Which of the test's requests sets off a late call, found by experiment. In a second run each
// request is put off a little more than the one before, and the call keeps its distance to only one.
import { type CallShape, TEST_CALLER } from '../../../wire/call';
import { entryKeyOf, type LateCall, type Origin } from '../../../wire/late-work';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Trail, TrailLead } from '../../model/late-work';
import type { Traffic } from '../../model/recording';
import { patternsFor } from '../identity/patterns';
import { RecordTree } from '../identity/record-tree';
import { kindKeyOf } from './kinds';

/** Long enough to stand out from the jitter of a loaded machine, and short of a client's timeout. */
export const STAGGER_MS = 800;

export type Watched = Traffic & { trail: Trail };

/** The late calls whose request is unsure, less those that follow its reply at once and are `provenOwn`. */
export function callsInDoubt({ lateCalls, leads }: Trail, provenOwn: string[] = []): LateCall[] {
  return lateCalls.filter((call) => {
    if (!call.uncertain) return false;
    const cause = leads.find(({ key }) => key === call.cause);
    return !(cause && call.attribution === 'inferred' && provenOwn.includes(pairOf(cause, call)));
  });
}

/** Each kind of call with the kind of its parent, where a run with staggered requests has it there too. */
export function ownCallsIn(usual: Traffic, staggered: Traffic): string[] {
  const [before, after] = [usual, staggered].map(({ records }) => {
    const tree = new RecordTree(records);
    const pairs = records.flatMap((call) => {
      const parent = tree.call(call.parentKey);
      return parent ? pairOf(parent, call) : [];
    });
    return groupBy(pairs, (pair) => pair);
  });
  return [...(before ?? [])].flatMap(([pair, { length }]) =>
    after?.get(pair)?.length === length ? pair : [],
  );
}

const pairOf = (cause: CallShape, call: CallShape): string =>
  fingerprint([kindKeyOf(cause), kindKeyOf(call)]);

/** A timer that fires just as a delayed request begins passes for that request's own call. */
export function showsAllInDoubt(usual: Watched, staggered: Watched): boolean {
  const shown = new Set(staggered.trail.lateCalls.map(kindKeyOf));
  const doubtful = callsInDoubt(usual.trail, ownCallsIn(usual, staggered));
  return doubtful.every((call) => shown.has(kindKeyOf(call)));
}

export function originsOf(usual: Watched, staggered: Watched): Origin[] {
  const [before, after] = [usual.trail, staggered.trail];
  const doubtful = new Set(
    [...before.lateCalls, ...after.lateCalls].filter(({ uncertain }) => uncertain).map(kindKeyOf),
  );
  const entriesAfter = numbered(entriesOf(after));
  const entries = [...numbered(entriesOf(before))].flatMap(([name, first]) => {
    const second = entriesAfter.get(name);
    return second ? { first, second } : [];
  });
  const callsAfter = groupBy(after.lateCalls, kindKeyOf);

  return before.lateCalls.flatMap((call) => {
    const kind = kindKeyOf(call);
    if (!doubtful.has(kind)) return [];
    const steady = entries
      .flatMap(({ first, second }) =>
        (callsAfter.get(kind) ?? []).map((again) => ({
          entry: first,
          drift: Math.abs(distance(first, call) - distance(second, again)),
        })),
      )
      .filter(({ drift }) => drift < STAGGER_MS / 2)
      .sort((a, b) => a.drift - b.drift);
    // Requests that were not put off, as the last of a long test are not, all keep their distance.
    const likeliest =
      steady.find(({ entry }) => entry.write && entry.key === entryKeyOf(call.cause ?? '')) ??
      steady.find(({ entry }) => entry.write) ??
      steady[0];
    return likeliest ? originOf(call, likeliest.entry, staggered) : [];
  });
}

function originOf(call: LateCall, entry: TrailLead, { records, trail }: Watched): Origin[] {
  const kind = kindKeyOf(call);
  const tree = new RecordTree(records);
  const alike = records.filter((record) => kindKeyOf(record) === kind);
  const doubted = trail.lateCalls.filter((other) => kindKeyOf(other) === kind);
  const [callPattern, entryPattern] = patternsFor([call, entry]);
  // The request was still waiting, so the call is its own after all.
  if (!callPattern || !entryPattern || (entry.endedAt ?? Infinity) > call.startedAt) return [];
  return [
    {
      call: callPattern,
      entry: entryPattern,
      marked: entry.marked,
      afterMs: Math.round(distance(entry, call)),
      exclusive:
        alike.every((record) => tree.isUnawaited(record)) || alike.length <= doubted.length,
    },
  ];
}

const entriesOf = ({ leads }: Trail): TrailLead[] =>
  leads.filter(({ from }) => from === TEST_CALLER);

/** Polls come as often as they like, so only the first read of a kind can be found again. */
function numbered(entries: TrailLead[]): Map<string, TrailLead> {
  const named = [...groupBy(entries, kindKeyOf)].flatMap(([kind, alike]) =>
    alike
      .filter(({ write }, index) => write || index === 0)
      .map((entry, index) => [`${kind} ${index}`, entry] as const),
  );
  return new Map(named);
}

/** From the reply, if there had been one: a cold start makes a first request slow. NaN if too early. */
function distance({ startedAt, endedAt = Infinity }: TrailLead, call: LateCall): number {
  if (call.startedAt < startedAt) return NaN;
  return call.startedAt - (endedAt <= call.startedAt ? endedAt : startedAt);
}

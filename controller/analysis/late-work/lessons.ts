// What a watched healthy run teaches about late work.
import type { CallRecord, CallShape } from '../../../wire/call';
import { entryKeyOf } from '../../../wire/late-work';
import { groupBy } from '../../model/group';
import type { ExpectedCall, SeenLate, Trail } from '../../model/late-work';
import type { Traffic } from '../../model/recording';
import { causesAmong, WATCH_MS, withMargin } from './awaited';
import { kindKeyOf } from './kinds';

/**
 * `known` are from earlier runs of the same test. A poller's work comes anywhere within its period,
 * of which one run shows only a part: `slackOf` adds the rest.
 */
export function expectedCalls(
  { leads, lateCalls }: Trail,
  known: ExpectedCall[],
  slackOf: (call: CallShape) => number,
  records: CallRecord[] = [],
): ExpectedCall[] {
  const all = groupBy(records, kindKeyOf);
  const byKey = new Map(leads.map((lead) => [lead.key, lead]));
  const causes = causesAmong(leads);
  const seen = lateCalls.flatMap((call) => {
    const cause = byKey.get(call.cause ?? '');
    if (!cause) return [];
    const afterMs = Math.max(0, call.startedAt - (cause.endedAt ?? cause.startedAt));
    // The poll is behind a job that has been delivered, and its steps follow one another.
    const slackMs =
      cause.kind === 'delivery' && call.attribution === 'inferred' ? 0 : slackOf(call);
    return { cause: kindKeyOf(cause), call: kindKeyOf(call), afterMs: afterMs + slackMs };
  });
  return [...groupBy(seen, ({ cause, call }) => `${cause}\n${call}`).values()].map((alike) => {
    const [{ cause, call }] = alike;
    const earlier = known.filter((other) => other.cause === cause && other.call === call);
    const afterMs = Math.max(...[...alike, ...earlier].map((one) => one.afterMs));
    const causeCount = causes.get(cause)?.length ?? 1;
    const total = all.get(call)?.length;
    return { cause, call, count: alike.length, causeCount, afterMs: Math.round(afterMs), total };
  });
}

export function seenLateIn({ trail, records }: Traffic): SeenLate[] {
  const all = groupBy(records, kindKeyOf);
  return [...groupBy(trail?.lateCalls ?? [], kindKeyOf)].map(([call, { length }]) => ({
    call,
    count: length,
    total: all.get(call)?.length ?? 0,
  }));
}

/** Adds one healthy run to the counts of `LateLessons.overAtReply`. */
export function countOverAtReply(
  { trail, records }: Traffic,
  known: Record<string, number> = {},
): Record<string, number> {
  const entries = records.filter(({ parentKey }) => parentKey === null);
  const repliedAt = new Map(entries.map(({ key, endedAt }) => [key, endedAt]));
  const leavingWork = new Set(
    [
      ...records.filter(({ key, endedAt }) => endedAt > (repliedAt.get(entryKeyOf(key)) ?? 0)),
      ...(trail?.leads ?? []).filter(({ kind }) => kind !== 'request'),
    ].map(({ key }) => entryKeyOf(key)),
  );
  const counts = [...groupBy(entries, kindKeyOf)].map(([kind, alike]) => [
    kind,
    known[kind] === 0 || alike.some(({ key }) => leavingWork.has(key)) ? 0 : (known[kind] ?? 0) + 1,
  ]);
  return Object.fromEntries(counts) as Record<string, number>;
}

/** How long a test of the same suite must be watched, given a watched run of all of it. */
export function watchNeeded(trail: Trail): number {
  const { lateCalls, backlog } = trail;
  if (lateCalls.length + backlog.length === 0) return 0;
  // Among many requests, a late call may have been put down to one that came just before it.
  if (hasUnexplained(trail) || lateCalls.some(({ uncertain }) => uncertain)) return WATCH_MS;
  const afterMs = expectedCalls(trail, [], () => 0).map((expected) => expected.afterMs);
  return Math.min(WATCH_MS, withMargin(Math.max(0, ...afterMs)));
}

/** Deliveries that their consumer keeps for a later time. Waiting for their end would be in vain. */
export const keptDeliveries = ({ records }: Traffic): CallShape[] =>
  records.filter(({ delivery, ending }) => delivery && ending === 'unfinished');

/** Whether nothing but its time ties some call to the test. A slow poller looks just so. */
export const hasUnexplained = ({ lateCalls }: Trail): boolean =>
  lateCalls.some(({ attribution }) => attribution === 'elimination');

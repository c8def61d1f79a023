// What a watched healthy run teaches about late work.
import type { CallShape } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type { ExpectedCall, Trail } from '../../model/late-work';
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
): ExpectedCall[] {
  const byKey = new Map(leads.map((lead) => [lead.key, lead]));
  const causes = causesAmong(leads);
  const seen = lateCalls.flatMap((call) => {
    const cause = byKey.get(call.cause ?? '');
    if (!cause) return [];
    const afterMs = Math.max(0, call.startedAt - (cause.endedAt ?? cause.startedAt));
    return { cause: kindKeyOf(cause), call: kindKeyOf(call), afterMs: afterMs + slackOf(call) };
  });
  return [...groupBy(seen, ({ cause, call }) => `${cause}\n${call}`).values()].map((alike) => {
    const [{ cause, call }] = alike;
    const earlier = known.filter((other) => other.cause === cause && other.call === call);
    const afterMs = Math.max(...[...alike, ...earlier].map((one) => one.afterMs));
    const causeCount = causes.get(cause)?.length ?? 1;
    return { cause, call, count: alike.length, causeCount, afterMs: Math.round(afterMs) };
  });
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

// Works out how an execution differs from the healthy ones, for each entry request.
import {
  type Difference,
  EFFECT_SOURCES,
  type EffectCount,
  type EffectDifference,
  type RequestDifference,
} from '../../../model/difference';
import { canonical, compare } from '../../../model/fingerprint';
import { groupBy, uniqueBy } from '../../../model/group';
import { moneyIn } from '../values/money';
import { wordsOfRecord } from '../snapshot/observed-effects';
import type { SeenEffect, SeenRequest, Snapshot } from '../snapshot/snapshot';
import { type Sample, ValueComparison } from '../values/compare';
import { EffectComparison, type EffectFinding } from './effects';
import { harmOfRequest, onlyReveals } from './harm';
import { compareReplies, type ReplyFinding } from './replies';

/** A request of the healthy test, and the times that this execution sent it. */
interface SentRequest {
  key: string;
  usual: Sample<SeenRequest>[];
  attempts: [SeenRequest, ...SeenRequest[]];
}

/** Its values are raw: see `presentable`. `values` is left holding what it met on the way. */
export function differ(
  healthy: Snapshot[],
  snapshot: Snapshot,
  values = new ValueComparison(snapshot.period),
): Difference {
  const reference = healthy.at(-1) as Snapshot;
  const sent = matchRequests(healthy, snapshot);
  const keyOf = new Map(sent.flatMap(({ key, attempts }) => attempts.map((one) => [one.key, key])));
  const unreported = reference.observed.filter((name) => !snapshot.observed.includes(name)).sort();

  // The effects of a request that the test never got as far as sending are not missing.
  const isDue = ({ name, request }: SeenEffect): boolean =>
    !unreported.includes(name) && (request === undefined || keyOf.has(request));
  const suspect =
    sent.find(({ attempts }) => attempts.some(({ faulted }) => faulted)) ??
    sent.find(({ attempts }) => attempts[0].write) ??
    sent[0];
  const findings = groupBy(
    new EffectComparison(healthy, snapshot, values, isDue).findings(),
    ({ request }) => keyOf.get(request ?? '') ?? suspect?.key,
  );

  let afterFailedWrite = false;
  const requests = sent.flatMap((request): RequestDifference[] => {
    const { failed, ...reply } = compareReplies(request.usual, request.attempts, values);
    const effects = effectsOf(request, findings.get(request.key) ?? [], failed);
    const [{ name, write }] = request.attempts;
    const unexpected = request.usual.length === 0;
    if (!failed && !unexpected && !differs(reply) && effects.length === 0) return [];

    const difference = { request: name, ...reply, effects, ...(unexpected && { unexpected }) };
    const isEcho = afterFailedWrite && !write && onlyReveals(difference);
    afterFailedWrite ||= failed && write;
    return [{ ...difference, harm: isEcho ? undefined : harmOfRequest(difference, failed) }];
  });

  const stillQueued = snapshot.stillQueued.filter(
    (queue) => !reference.stillQueued.includes(queue),
  );
  return {
    format: 2,
    requests,
    ...(unreported.length > 0 && { unreported }),
    ...(snapshot.crashed.length > 0 && { crashed: snapshot.crashed }),
    ...(stillQueued.length > 0 && { stillQueued: [...new Set(stillQueued)].sort() }),
    counts: countsOf(reference, snapshot),
    requestCount: reference.requests.length,
  };
}

const differs = ({ status, gotFirst, reply }: Omit<ReplyFinding, 'failed'>): boolean =>
  status !== undefined || gotFirst !== undefined || reply.length > 0;

/** A request that the healthy test sends less often is the customer trying the last one again. */
function matchRequests(healthy: Snapshot[], { requests }: Snapshot): SentRequest[] {
  const usual = groupBy(
    healthy.flatMap(({ requests, period }) => requests.map((value) => ({ value, period }))),
    ({ value }) => value.key,
  );
  const sent: SentRequest[] = [];
  const latest = new Map<string, SentRequest>();
  for (const request of requests) {
    const earlier = usual.has(request.key) ? undefined : latest.get(request.attempt);
    if (earlier) {
      earlier.attempts.push(request);
      continue;
    }
    const own: SentRequest = {
      key: request.key,
      usual: usual.get(request.key) ?? [],
      attempts: [request],
    };
    sent.push(own);
    latest.set(request.attempt, own);
  }
  return sent;
}

/** What is as usual matters only where the request failed: then it remains. */
function effectsOf(
  request: SentRequest,
  findings: EffectFinding[],
  failed: boolean,
): EffectDifference[] {
  const wrote = findings.some(({ seen }) => seen && seen.source !== 'observation');
  const readFirst = new Set(request.usual.at(-1)?.value.readFirst);
  // An observation shows what the test's set-up left, too. The healthy request begins by reading that.
  const wasSetUp = ({ seen }: EffectFinding): boolean => {
    const words = seen?.source === 'observation' ? wordsOfRecord(seen.value) : [];
    return !wrote && words.length > 1 && words.every((word) => readFirst.has(word));
  };
  const kept = findings
    .filter((finding) => (failed ? !wasSetUp(finding) : finding.difference.type !== 'remains'))
    .map(({ difference }) => difference);
  const rank = ({ source }: EffectDifference): number => EFFECT_SOURCES.indexOf(source);
  return [...groupBy(kept, canonical).values()]
    .map((alike) => ({ ...alike[0], count: alike.length }))
    .sort((a, b) => rank(a) - rank(b));
}

function countsOf(reference: Snapshot, snapshot: Snapshot): EffectCount[] {
  const [usual, seen] = [reference, snapshot].map(({ effects }) =>
    groupBy(effects, ({ name }) => name),
  );
  const amountsOf = (effects: SeenEffect[] = []): EffectCount['amounts'] =>
    effects.map(({ value }) => moneyIn(value) ?? null).sort((a, b) => compare(a ?? '', b ?? ''));
  const observed = reference.observed.map((name) => ({ name, source: 'observation' as const }));
  return uniqueBy([...observed, ...reference.effects, ...snapshot.effects], ({ name }) => name)
    .map(({ name, source }) => ({
      name,
      source,
      amounts: amountsOf(seen?.get(name)),
      usualAmounts: amountsOf(usual?.get(name)),
    }))
    .sort((a, b) => EFFECT_SOURCES.indexOf(a.source) - EFFECT_SOURCES.indexOf(b.source));
}

// The second step: all that differs from the healthy histories, for each entry request, with no excuses.
import type { EffectDifference } from '../../../model/difference';
import { groupBy } from '../../../model/group';
import type { History, Roles, SeenEffect, SeenRequest } from '../history/history';
import { isOfQueue } from '../history/records';
import type { Sample, ValueComparison } from '../values/compare';
import { EffectComparison, type EffectFinding } from './effects';
import { compareReplies, type ReplyFinding } from './replies';

/** Unread bytes vary a little with the ids in them. This many more suggest a second message. */
const SENT_AGAIN = 1.8;

/** A request of the healthy test, and the times that this execution sent it. */
interface SentRequest {
  key: string;
  usual: Sample<SeenRequest>[];
  attempts: [SeenRequest, ...SeenRequest[]];
}

export interface RequestFindings extends SentRequest {
  reply: ReplyFinding;
  /** Its reply against that to the same read, before the writes that have failed since. */
  sinceLastRead?: ReplyFinding;
  /** What is as usual is among them only where the request failed: then it remains. */
  effects: EffectFinding[];
}

export interface Differences {
  /** Every request that was sent, whether it differs or not. */
  requests: RequestFindings[];
  unreported: string[];
  stillQueued: string[];
}

/** `values` is left holding what it met on the way. */
export function differ(
  healthy: History[],
  history: History,
  values: ValueComparison,
  roles: Roles,
): Differences {
  const reference = healthy.at(-1) as History;
  const sent = matchRequests(healthy, history);
  const keyOf = new Map(sent.flatMap(({ key, attempts }) => attempts.map((one) => [one.key, key])));
  const unreported = reference.observed.filter((name) => !history.observed.includes(name)).sort();

  // The effects of a request that the test never got as far as sending are not missing.
  const isDue = ({ name, request }: SeenEffect): boolean =>
    !unreported.includes(name) && (request === undefined || keyOf.has(request));
  const suspect =
    sent.find(({ attempts }) => attempts.some(({ faulted }) => faulted)) ??
    sent.find(({ attempts }) => attempts[0].write) ??
    sent[0];
  // What varies in a queue's own records must teach nothing about the others.
  const findingsIn = (ofQueues: boolean): EffectFinding[] => {
    const part = (whole: History): History => ({
      ...whole,
      effects: whole.effects.filter((effect) => isOfQueue(effect, roles) === ofQueues),
    });
    const comparison = ofQueues ? values.apart() : values;
    return new EffectComparison(healthy.map(part), part(history), comparison, isDue).findings();
  };
  const findings = groupBy(
    [false, true].flatMap(findingsIn),
    ({ request }) => keyOf.get(request ?? '') ?? suspect?.key,
  );

  const requests: RequestFindings[] = [];
  for (const request of sent) {
    const reply = compareReplies(request.usual, request.attempts, values);
    const effects = (findings.get(request.key) ?? []).filter(
      ({ difference }) => reply.failed || difference.type !== 'remains',
    );
    const lastRead = lastReadOf(request, requests);
    requests.push({
      ...request,
      reply,
      sinceLastRead: lastRead && compareReplies(lastRead.usual, request.attempts, values.apart()),
      effects: [...effects, ...unreadOf(request, reply.failed)],
    });
  }
  const queued = history.stillQueued.filter((queue) => !reference.stillQueued.includes(queue));
  return { requests, unreported, stillQueued: [...new Set(queued)].sort() };
}

/** A request that the healthy test sends less often is the customer trying the last one again. */
function matchRequests(healthy: History[], { requests }: History): SentRequest[] {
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

/** The very same read, if all the writes since have failed, and so should have changed nothing. */
function lastReadOf(
  { attempts: [{ write, target }] }: SentRequest,
  earlier: RequestFindings[],
): SentRequest | undefined {
  const at = earlier.findLastIndex(
    ({ attempts, reply, usual }) =>
      attempts[0].target === target && !reply.failed && usual.length > 0,
  );
  const writes = earlier.slice(at + 1).filter(({ attempts }) => attempts[0].write);
  const haveAllFailed = writes.length > 0 && writes.every(({ reply }) => reply.failed);
  return !write && haveAllFailed ? earlier[at] : undefined;
}

/** What a failed request sent unread may remain. Of any other, only the amount can be compared. */
function unreadOf({ usual, attempts }: SentRequest, failed: boolean): EffectFinding[] {
  const all = [...attempts, ...usual.map(({ value }) => value)];
  const services = new Set(all.flatMap(({ unread = {} }) => Object.keys(unread)));
  const isInDoubt = (service: string): boolean => {
    const sent = attempts.reduce((sum, { unread }) => sum + (unread?.[service] ?? 0), 0);
    if (failed) return sent > 0;
    const usually = usual.map(({ value }) => value.unread?.[service] ?? 0);
    if (usually.length === 0 || usually.includes(0)) return false;
    return sent === 0 || sent >= SENT_AGAIN * Math.max(...usually);
  };
  return [...services].filter(isInDoubt).map((service) => {
    const names = { name: `${service} (unread)`, noun: `something to ${service}` };
    const difference: EffectDifference = { ...names, type: 'unread', count: 1, source: 'call' };
    return { difference };
  });
}

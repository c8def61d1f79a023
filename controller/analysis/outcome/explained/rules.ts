// Every reason for which an effect that differs is no part of the outcome. Each rests on something
// that was measured or decided, and is shown with the evidence.
import type { Excuse, ValueChange } from '../../../model/difference';
import type { RequestFindings } from '../differences/differ';
import type { EffectFinding } from '../differences/effects';
import type { History, Role } from '../history/history';
import { wordsOfRecord } from '../history/observed-effects';
import { bodyAsData } from '../history/reply-content';
import { isNumeral } from '../values/counters';

/** A shorter text, such as "error", may be the app's own. */
const SHORTEST_INJECTED = 12;

export const BEFORE_FAULT = 'it was over before the first fault';

export interface Circumstances {
  request: RequestFindings;
  history: History;
  /** Of the effect's table, if it has one. */
  role?: Role;
}

interface ExcuseRule {
  basis: Excuse['basis'];
  /** The reason, if the rule applies. */
  because(finding: EffectFinding, circumstances: Circumstances): string | false | undefined;
}

const RULES: ExcuseRule[] = [
  {
    basis: 'decided',
    because: (_, { role }) => role?.type === 'bookkeeping' && 'the config lists it as bookkeeping',
  },
  {
    basis: 'measured',
    because: (_, { role }) =>
      role?.type === 'queue' &&
      'jobs were seen to pass through it, and the jobs are compared instead',
  },
  {
    basis: 'measured',
    because: ({ seen, usual, difference }, { request }) =>
      isBeforeFault(request) &&
      difference.type !== 'unread' &&
      (!seen || seen.beforeFault) &&
      (!usual || usual.prompt) &&
      BEFORE_FAULT,
  },
  {
    basis: 'measured',
    because: ({ seen, difference }) =>
      difference.type === 'repeated' &&
      seen?.countedOnce &&
      `it was carried out again, but ${seen.countedOnce}`,
  },
  {
    basis: 'measured',
    because: ({ seen, difference: { type, changes } }) =>
      (type === 'repeated' || (type === 'doubled' && !changes)) &&
      seen?.shownBy &&
      `it was carried out again, but ${seen.shownBy}`,
  },
  {
    basis: 'measured',
    because: ({ difference: { type, ofRefused } }) =>
      type === 'doubled' &&
      ofRefused &&
      'the second one is listed with the request that made it, which is usually refused',
  },
  {
    basis: 'measured',
    because: (finding, { request }) =>
      wasSetUp(finding, request) && 'the healthy request reads it before it writes anything',
  },
  {
    basis: 'measured',
    because: ({ difference: { type, source, changes = [] } }, { request, history }) =>
      !request.reply.failed &&
      type === 'changed' &&
      source === 'store' &&
      changes.every(({ value, usual }) => isEmpty(usual) && quotesInjected(value, history)) &&
      "it differs only by holding the injected error's own text",
  },
  {
    basis: 'measured',
    because: (finding, { request }) =>
      recordsRefusal(finding, request) &&
      'it only records the refusal that the customer was told of',
  },
];

export function excuseFor(
  finding: EffectFinding,
  circumstances: Circumstances,
): Excuse | undefined {
  for (const { basis, because: reasonFor } of RULES) {
    const because = reasonFor(finding, circumstances);
    if (because) return { basis, about: finding.difference.name, because };
  }
}

/** A request that failed, or that no healthy run sends, changes what the test does next. */
export const isBeforeFault = ({ attempts, reply, usual }: RequestFindings): boolean =>
  attempts.every(({ beforeFault }) => beforeFault) &&
  usual.length > 0 &&
  !reply.failed &&
  (reply.status ?? reply.gotFirst) === undefined;

/**
 * An observation shows what the test's set-up left, too. Such a record is there only once, and is
 * read whole, from where it is kept.
 */
function wasSetUp(
  { seen, difference }: EffectFinding,
  { usual, reply, effects }: RequestFindings,
): boolean {
  if (!reply.failed || seen?.source !== 'observation' || difference.type === 'doubled')
    return false;
  if (effects.some((other) => other.seen && other.seen.source !== 'observation')) return false;
  const reads = (usual.at(-1)?.value.readFirst ?? []).filter(
    ({ service, isStore }) => isStore || (seen.observedAt ?? service) === service,
  );
  const words = wordsOfRecord(seen.value);
  return words.length > 1 && reads.some((read) => words.every((it) => read.words.includes(it)));
}

/**
 * A new row that says "Declined" in place of "Settled", where the reply says so too. The app must
 * have written it after the fault, or it only shows how far the request had got.
 */
function recordsRefusal(
  { difference, seen }: EffectFinding,
  { reply, attempts }: RequestFindings,
): boolean {
  const { type, changes = [] } = difference;
  if (!reply.failed || type !== 'changed' || !seen?.afterFault || seen.before) return false;
  const wordsOf = (data: unknown): string[] =>
    wordsOfRecord(data ?? '')
      .map((word) => word.toLowerCase())
      .filter((word) => /^\p{L}+$/u.test(word));
  // A reply with an error's status is not compared, since all of it is news.
  const told = reply.status
    ? wordsOf(attempts.at(-1)?.replies.at(-1)?.content?.body)
    : reply.reply.flatMap(({ value }) => wordsOf(value));
  const isVerdict = ({ value, usual }: ValueChange): boolean => {
    const words = typeof usual === 'string' && !isEmpty(usual) ? wordsOf(value) : [];
    return words.length > 0 && words.every((word) => told.includes(word));
  };
  // A number or a flag may be a fee that was taken, or a seat that is held.
  const isNote = ({ value, usual }: ValueChange): boolean =>
    isEmpty(usual) && !isNumeral(value) && typeof value !== 'boolean';
  // Beside its verdict, such a row may only lack what a success fills in, or note the reason.
  return (
    changes.some(isVerdict) &&
    changes.every((it) => isVerdict(it) || isEmpty(it.value) || isNote(it))
  );
}

/** A column may hold its data as text. */
function isEmpty(value: unknown): boolean {
  const data = typeof value === 'string' ? bodyAsData(value) : value;
  return typeof data === 'object' ? Object.keys(data ?? {}).length === 0 : (data ?? '') === '';
}

export const quotesInjected = (value: unknown, { injected = [] }: History): boolean =>
  typeof value === 'string' &&
  injected.some((text) => text.length >= SHORTEST_INJECTED && value.includes(text));

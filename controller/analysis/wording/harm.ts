// A difference in one short sentence: the harm first, and only what differs from the healthy run.
import type { Difference, Harm } from '../../model/difference';
import { harmedIn, harmOf, letsThrough, requestName } from '../outcome/finding/harm';
import { wordsIn } from './plain';
import { listOf } from './quantities';
import { RequestWording, type Room } from './request';

/** A title has at most 25 words. Its harm takes two, or four if it has none, and one is kept for an id. */
const MOST_WORDS_IN_CLAUSE = 22;

/**
 * For a title that would read like another's, `full` names more of the effects, and `routed` names
 * the request even where its test sends no other.
 */
export type Detail = 'brief' | 'full' | 'routed';

const room = (named: number, details: boolean, request: boolean, subjects = false): Room => ({
  named,
  details,
  request,
  subjects,
});

/** The first in which the clause is short enough is taken. */
const LEANER = [
  room(3, true, true, true),
  room(2, true, true, true),
  room(2, true, true),
  room(1, true, true),
  room(2, false, true),
  room(1, false, true),
  room(1, false, false),
];
const ROOMS: Record<Detail, Room[]> = {
  brief: LEANER,
  routed: LEANER,
  full: [
    room(6, true, true, true),
    ...[6, 4, 3, 2, 1].map((n) => room(n, true, false, true)),
    ...LEANER,
  ],
};

const HARM_TITLES: Record<Harm, string> = {
  doubled: 'Doubled',
  race: 'Race',
  'half-done': 'Half done',
  'silent-loss': 'Silent loss',
  'not-healed': 'Not healed',
  crash: 'Crash',
  unknown: 'Unknown',
  hang: 'Hang',
  'wrong-reply': 'Wrong reply',
  'clean-failure': 'Clean failure',
  'internal-only': 'Internal only',
};

/**
 * `Half done: the customer is charged $10 and gets an error (502), with no order or booking.`
 * `asked` are all the outcomes that it speaks for, and `alike` counts the others of its question.
 */
export function harmSentence(
  difference: Difference,
  detail: Detail = 'brief',
  asked = [difference],
  alike = 0,
): string {
  const harm = harmOf(difference);
  const more = alike > 0 ? ` (+${alike} alike)` : '';
  const clause = harmClause(difference, detail, asked, wordsIn(more).length) + more;
  const end = clause.endsWith('…') ? '' : '.';
  return `${harm ? `${HARM_TITLES[harm]}:` : 'The test fails, though'} ${clause}${end}`;
}

/** Completes "it may happen that ...". */
export function harmClause(
  difference: Difference,
  detail: Detail = 'brief',
  asked = [difference],
  spared = 0,
): string {
  const areSeveral = detail === 'routed' || asked.length > 1 || difference.requestCount > 1;
  const clauses = ROOMS[detail].map((room) =>
    wordsIn(clauseWithin({ ...room, request: room.request && areSeveral }, difference, asked)),
  );
  const most = MOST_WORDS_IN_CLAUSE - spared - (harmOf(difference) ? 0 : 2);
  const fitting = clauses.find(({ length }) => length <= most);
  return fitting?.join(' ') ?? `${clauses.at(-1)?.slice(0, most).join(' ')}…`;
}

function clauseWithin(room: Room, difference: Difference, asked: Difference[]): string {
  const { crashed, notHealed, stillQueued, unreported, internal } = difference;
  const harmed = harmedIn(difference) ?? difference.requests[0];
  const variants = asked.flatMap((one) => harmedIn(one) ?? one.requests[0] ?? []);
  const ofRequests = harmed
    ? [new RequestWording(harmed, variants, room).clause(!notHealed && !stillQueued)]
    : [];
  const letIn = difference.requests.find((other) => other !== harmed && letsThrough(other));
  if (letIn && letIn.harm !== 'race' && harmed?.harm !== 'race')
    ofRequests.push(
      `${requestName(letIn)} gets ${letIn.status} instead of a refusal (${letIn.usualStatus})`,
    );
  const ofApp = [
    notHealed && 'the app stays broken once the fault is over',
    crashed && `${listOf(crashed)} ${crashed.length > 1 ? 'die' : 'dies'}`,
    stillQueued && `work stays in the queue ${listOf(stillQueued)}`,
  ].filter((clause) => typeof clause === 'string');
  const isAboutApp = harmed?.harm !== harmOf(difference);
  const clauses = isAboutApp ? [...ofApp, ...ofRequests] : [...ofRequests, ...ofApp];
  if (clauses.length === 0 && internal?.length) {
    const names = listOf(internal.map(({ name }) => name));
    clauses.push(`the only difference is in ${names}, which no customer was seen to meet`);
  }
  if (clauses.length === 0) clauses.push('every reply and effect is as usual');
  if (unreported && room.named > 2) clauses.push(`the test did not report ${listOf(unreported)}`);
  return clauses.join('; ');
}

/** Every outcome of a harm. Each completes "it may happen that ...". */
export const HARM_MEANINGS: Record<Harm, string> = {
  doubled: 'a write takes effect more often than it should',
  race: 'two requests at once end as neither order of them does',
  'half-done': 'the customer gets an error or nothing, yet an effect of the request remains',
  'silent-loss': 'the customer gets a success, yet an effect is missing',
  'not-healed': 'the app stays broken once the fault is over',
  crash: 'a service dies',
  unknown: 'something is written where Heckler cannot look, or cannot be compared',
  hang: 'the customer is left waiting',
  'wrong-reply': 'the customer gets a success with other content, or an effect has other values',
  'clean-failure': 'the customer gets an error, and nothing is left behind',
  'internal-only': 'only records that no customer was seen to meet differ',
};

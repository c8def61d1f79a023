// A difference in one short sentence: the harm first, and only what differs from the healthy run.
import type { Difference, Harm, RequestDifference } from '../../model/difference';
import { harmOfDifference } from '../outcome/difference/harm';
import { listOf } from './quantities';
import { type Detail, RequestWording } from './request';

export const HARM_TITLES: Record<Harm, string> = {
  doubled: 'Doubled',
  'half-done': 'Half done',
  'silent-loss': 'Silent loss',
  'not-healed': 'Not healed',
  crash: 'Crash',
  hang: 'Hang',
  'wrong-reply': 'Wrong reply',
  'clean-failure': 'Clean failure',
};

/**
 * `Half done: the customer is charged $10 and gets an error (502), with no order or booking.`
 * `asked` are all the outcomes that one question asks about.
 */
export function harmSentence(
  difference: Difference,
  detail: Detail = 'brief',
  asked = [difference],
): string {
  const harm = harmOfDifference(difference);
  const clause = harmClause(difference, detail, asked);
  return harm ? `${HARM_TITLES[harm]}: ${clause}.` : `The test fails, though ${clause}.`;
}

/** Completes "it may happen that ...". */
export function harmClause(
  difference: Difference,
  detail: Detail = 'brief',
  asked = [difference],
): string {
  const { requests, crashed, notHealed, stillQueued, unreported } = difference;
  const harmed = harmedIn(difference);
  const variants = asked.flatMap((one) => harmedIn(one) ?? []);
  const isNamed = asked.length > 1 || difference.requestCount > 1;
  const told = detail === 'full' ? requests : requests.filter((request) => request === harmed);
  const ofRequests = told.map((request) =>
    new RequestWording(
      request,
      request === harmed ? variants : [request],
      isNamed,
      detail,
    ).clause(),
  );
  const ofApp = [
    notHealed && 'the app stays broken once the fault is over',
    crashed && `${listOf(crashed)} ${crashed.length > 1 ? 'die' : 'dies'}`,
    stillQueued && `work stays in the queue ${listOf(stillQueued)}`,
  ].filter((clause) => typeof clause === 'string');
  const isAboutApp = harmed?.harm !== harmOfDifference(difference);
  const clauses = isAboutApp ? [...ofApp, ...ofRequests] : [...ofRequests, ...ofApp];
  if (clauses.length === 0) clauses.push('every reply and effect is as usual');
  if (unreported) clauses.push(`the test did not report ${listOf(unreported)}`);
  return clauses.join('; ');
}

/** The request that was harmed, and not a later one that only shows it. */
function harmedIn(difference: Difference): RequestDifference | undefined {
  const harm = harmOfDifference(difference);
  return difference.requests.find((request) => request.harm === harm) ?? difference.requests[0];
}

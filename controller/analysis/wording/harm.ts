// A difference in one short sentence: the harm first, and only what differs from the healthy run.
import type { Difference, EffectDifference, Harm, RequestDifference } from '../../model/difference';
import { harmOfDifference } from '../outcome/difference/harm';
import { changePhrase, effectDetails, effectPhrase } from './changes';
import { listOf } from './quantities';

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

const CHARGE = /charge/i;

/** `brief` names the few things that matter most. `full` names all, to tell look-alikes apart. */
export type Detail = 'brief' | 'full';

/** `Half done: the customer is charged $10 and gets an error (502), with no order or booking.` */
export function harmSentence(difference: Difference, detail: Detail = 'brief'): string {
  const harm = harmOfDifference(difference);
  const clause = harmClause(difference, detail);
  return harm ? `${HARM_TITLES[harm]}: ${clause}.` : `The test fails, though ${clause}.`;
}

/** Completes "it may happen that ...". */
export function harmClause(difference: Difference, detail: Detail = 'brief'): string {
  const { requests, crashed, notHealed, stillQueued, unreported, requestCount } = difference;
  const harm = harmOfDifference(difference);
  // The request that was harmed, and not a later one that only shows it.
  const harmed = requests.find((request) => request.harm === harm) ?? requests[0];
  const told = detail === 'full' ? requests : harmed ? [harmed] : [];
  const ofRequests = told.map((request) => requestClause(request, requestCount > 1, detail));
  const ofApp = [
    notHealed && 'the app stays broken once the fault is over',
    crashed && `${listOf(crashed)} ${crashed.length > 1 ? 'die' : 'dies'}`,
    stillQueued && `work stays in the queue ${listOf(stillQueued)}`,
  ].filter((clause) => typeof clause === 'string');
  const isAboutApp = harmed?.harm !== harm;
  const clauses = isAboutApp ? [...ofApp, ...ofRequests] : [...ofRequests, ...ofApp];
  if (clauses.length === 0) clauses.push('every reply and effect is as usual');
  if (unreported) clauses.push(`the test did not report ${listOf(unreported)}`);
  return clauses.join('; ');
}

function requestClause(request: RequestDifference, isOneOfMany: boolean, detail: Detail): string {
  const effects = detail === 'full' ? request.effects : foremost(request.effects);
  const of = (...types: EffectDifference['type'][]): EffectDifference[] =>
    effects.filter(({ type }) => types.includes(type));
  const some = (phrases: string[], conjunction = 'and'): string => {
    const most = detail === 'full' ? Infinity : 2;
    const rest =
      phrases.length > most + 1 ? [`${phrases.length - most} more`] : phrases.slice(most);
    return listOf([...phrases.slice(0, most), ...rest], conjunction);
  };
  const gets = `${gotPhrase(request)}${isOneOfMany ? ` for ${request.request}` : ''}`;
  const changed = (effect: EffectDifference): string => {
    const details =
      detail === 'full'
        ? effectDetails(effect)
        : (effect.changes ?? []).slice(0, 1).map(changePhrase);
    return `${effectPhrase(effect)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
  };

  const isHalfDone = request.harm === 'half-done';
  const [doubled] = of('doubled');
  if (doubled && detail === 'brief') {
    const times = doubled.count > 1 ? `${doubled.count + 1} times` : 'twice';
    if (CHARGE.test(doubled.name))
      return `the customer ${chargedPhrase(doubled)} ${times}, and ${gets}`;
    const all = some(of('doubled').map(changed));
    return `${all} ${of('doubled').length > 1 ? 'happen' : 'happens'} ${times}, and the customer ${gets}`;
  }

  const left = isHalfDone ? of('remains', 'changed', 'extra') : of('changed', 'extra', 'doubled');
  const charge =
    isHalfDone && detail === 'brief' ? left.find(({ name }) => CHARGE.test(name)) : undefined;
  const lacking = request.harm === 'clean-failure' || request.harm === 'hang' ? [] : of('missing');
  const isWhole = isHalfDone && request.effects.every(({ type }) => type === 'remains');
  const parts = [
    request.reply.length > 0 && `with ${some(request.reply.map(changePhrase))}`,
    isWhole && 'though all its work is done',
    !isWhole && !charge && left.length > 0 && `leaving ${some(left.map(changed))}`,
    lacking.length > 0 &&
      `${left.length > 0 && !charge ? 'but' : 'with'} no ${some(lacking.map(effectPhrase), 'or')}`,
    request.harm === 'clean-failure' && request.got !== 'success' && 'and nothing is left behind',
  ].filter((part) => typeof part === 'string');
  return [`the customer ${charge ? `${chargedPhrase(charge)} and ` : ''}${gets}`, ...parts].join(
    ', ',
  );
}

/** The team's own observations say it best. Bookkeeping is named only where it is all there is. */
function foremost(effects: EffectDifference[]): EffectDifference[] {
  const tiers = [['observation'], ['observation', 'store', 'call']].map((sources) =>
    effects.filter(({ source }) => sources.includes(source)),
  );
  const kindsOf = (some: EffectDifference[]): number =>
    new Set(some.map(({ type }) => (type === 'missing' || type === 'doubled' ? type : 'left')))
      .size;
  return tiers.find((tier) => kindsOf(tier) === kindsOf(effects)) ?? effects;
}

const chargedPhrase = ({ money }: EffectDifference): string =>
  money === undefined ? 'is charged' : `is charged ${money}`;

function gotPhrase({ got, status, gotFirst }: RequestDifference): string {
  const first = gotFirst === undefined ? '' : `first gets ${gotFirst} and then `;
  if (got === 'waiting') return `${first}is left waiting`;
  if (got === 'nothing') return `${first}gets no reply`;
  const kind = got === 'success' ? 'a success' : 'an error';
  return `${first}gets ${kind}${status === undefined ? '' : ` (${status})`}`;
}

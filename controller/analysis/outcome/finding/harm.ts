// Harm orders and words the questions. It never answers one.
import { FILE_STORE } from '../../../../wire/file-site';
import {
  type Difference,
  type EffectDifference,
  type Harm,
  HARMS,
  type RequestDifference,
} from '../../../model/difference';
import { UPDATED } from '../history/stored-effects';
import { MONEY_NAME } from '../values/money';

export function harmOfRequest(difference: RequestDifference): Harm {
  const { got, status, reply, effects, unexpected, failed, unprovoked } = difference;
  const has = (...types: EffectDifference['type'][]): boolean =>
    effects.some(({ type }) => types.includes(type));
  if (has('doubled')) return 'doubled';
  if (failed && has('remains', 'changed', 'extra')) return 'half-done';
  if (!failed && has('missing')) return 'silent-loss';
  if (has('repeated', 'unread')) return 'unknown';
  if (failed && !unprovoked) return got === 'waiting' ? 'hang' : 'clean-failure';
  const gotInTheEnd = status === undefined && reply.length === 0 && effects.length === 0;
  return gotInTheEnd && !unexpected && !unprovoked ? 'clean-failure' : 'wrong-reply';
}

/** Undefined for the healthy outcome. */
export function harmOf(difference: Difference): Harm | undefined {
  const { requests, crashed, notHealed, stillQueued, internal } = difference;
  const harms = new Set(requests.map(({ harm }) => harm));
  if (notHealed) harms.add('not-healed');
  // An app that stays broken harms every later customer. Only this one's money outweighs that.
  if (notHealed && !requests.some(({ effects }) => effects.some(isMoney)))
    harms.delete('half-done');
  if (internal) harms.add('internal-only');
  if (crashed) harms.add('crash');
  // Work that never leaves its queue is lost to a customer who was told that all is well.
  if (stillQueued) harms.add(harms.has('clean-failure') ? 'half-done' : 'silent-loss');
  return HARMS.find((harm) => harms.has(harm));
}

/** The request that was harmed, and not one that only shows it, or that only has other content. */
export function harmedIn(difference: Difference): RequestDifference | undefined {
  const harm = harmOf(difference);
  const harmed = difference.requests.filter((request) => request.harm === harm);
  return harmed.find(({ unprovoked, effects }) => unprovoked ?? effects.length > 0) ?? harmed[0];
}

/** Without its service, and without its path where its API has a name for it: `mutation Pay`. */
export const requestName = ({
  request,
  route,
}: Pick<RequestDifference, 'request' | 'route'>): string =>
  route ?? request.replace(/^\S+ /, '').replace(/^[A-Z]+ \/\S* (?=\S)/, '');

/** Lower is worse. Money comes first, then whatever else leaves the app, then the harms in their order. */
export function urgencyOf(difference: Difference): number {
  const harm = harmOf(difference);
  if (!harm) return 4 * HARMS.length;
  const harmed = difference.requests.filter((request) => request.harm === harm);
  const tier = Math.min(tierOf(harm, harmed), difference.requests.some(letsThrough) ? 1 : 2);
  return tier * HARMS.length + HARMS.indexOf(harm);
}

/** Among outcomes of one urgency, higher where the harm is plainer to see. It stays under 10. */
export function plainnessOf(difference: Difference): number {
  const harmed = harmedIn(difference);
  if (!harmed || isWhole(harmed)) return 0;
  const { reply, effects, refusedInTurn, unprovoked } = harmed;
  const leavesFile = effects.some(
    ({ name, type }) => name.startsWith(`${FILE_STORE} `) && type !== 'missing',
  );
  const showsLoss = reply.some(({ type }) => type === 'missing-item');
  const isPlain = refusedInTurn ?? unprovoked ?? (showsLoss || leavesFile);
  const rows = effects.filter(({ type, name }) => type !== 'remains' && !name.endsWith(UPDATED));
  return 1 + 4 * Number(isPlain) + Number(reply.length > 0) + Math.min(rows.length, 3);
}

function tierOf(harm: Harm, harmed: RequestDifference[]): number {
  const partial = harmed.filter((request) => !isWhole(request));
  const isHarmless = harm === 'clean-failure' || harm === 'hang';
  const effects = isHarmless ? [] : partial.flatMap((request) => request.effects);
  // That a failed request sent no mail, or took no money, is as it should be.
  const outside = partial.flatMap((request) => (isHarmless ? [] : outsideEffectsOf(request)));
  if (effects.some(isMoney) && (harm !== 'half-done' || partial.some(isMoneyLeft))) return 0;
  return outside.length > 0 ? 1 : 2;
}

/** Where the call that moves the money never arrived, a new row with other values only tells of that. */
function isMoneyLeft({ effects }: RequestDifference): boolean {
  const money = effects.filter(isMoney);
  const neverMoved = money.some(({ type, leavesApp }) => type === 'missing' && leavesApp);
  const isTrace = ({ type, name, source }: EffectDifference): boolean =>
    neverMoved && type === 'changed' && source === 'store' && !name.endsWith(UPDATED);
  return money.some((effect) => effect.type !== 'missing' && !isTrace(effect));
}

export const outsideEffectsOf = ({ effects, failed }: RequestDifference): EffectDifference[] =>
  effects.filter(({ leavesApp, type }) => leavesApp && !(failed && type === 'missing'));

/** The healthy app refuses the request. */
export const letsThrough = ({ got, usualStatus = '', failed }: RequestDifference): boolean =>
  got === 'success' && !failed && /^4\d\d$/.test(usualStatus);

/** A failed request whose work is all there leaves the customer with what they paid for. */
export const isWhole = ({ harm, effects }: RequestDifference): boolean =>
  harm === 'half-done' && effects.every(({ type }) => type === 'remains');

/** What a name quotes, such as a mail's subject, only speaks of money. */
const unquoted = (name: string): string => name.replace(/".*/s, '');

export const isMoney = ({ name, noun, money, changes = [] }: EffectDifference): boolean =>
  money !== undefined ||
  [name, noun, ...changes.map(({ path }) => path)].some((text) => MONEY_NAME.test(unquoted(text)));

// Harm orders and words the questions. It never answers one.
import {
  type Difference,
  type EffectDifference,
  type Harm,
  HARMS,
  type RequestDifference,
} from '../../../model/difference';

/** `failed`: the customer got an error or nothing, where the healthy customer does not. */
export function harmOfRequest(difference: RequestDifference, failed: boolean): Harm {
  const { got, status, reply, effects, unexpected } = difference;
  // A session or a cache that differs is still a difference, but never one of the grave kinds.
  const business = effects.filter(({ source }) => source !== 'bookkeeping');
  const has = (...types: EffectDifference['type'][]): boolean =>
    business.some(({ type }) => types.includes(type));
  if (has('doubled')) return 'doubled';
  if (failed && has('remains', 'changed', 'extra')) return 'half-done';
  if (failed) return got === 'waiting' ? 'hang' : 'clean-failure';
  if (has('missing')) return 'silent-loss';
  const gotInTheEnd = status === undefined && reply.length === 0 && effects.length === 0;
  return gotInTheEnd && !unexpected ? 'clean-failure' : 'wrong-reply';
}

/** Whether a read shows only that something is not there, as it should after a failed write. */
export function onlyReveals({ status, got, reply, effects }: RequestDifference): boolean {
  if (effects.length > 0) return false;
  if (status !== undefined) return got === 'client-error';
  return (
    reply.length > 0 && reply.every(({ type }) => type === 'missing-item' || type === 'absent')
  );
}

/** Undefined for the healthy outcome. */
export function harmOfDifference(difference: Difference): Harm | undefined {
  const { requests, crashed, notHealed, stillQueued } = difference;
  const harms = new Set(requests.map(({ harm }) => harm));
  if (notHealed) harms.add('not-healed');
  // An app that stays broken harms every later customer. Only this one's money outweighs that.
  if (notHealed && !requests.some(({ effects }) => effects.some(isMoney)))
    harms.delete('half-done');
  if (crashed) harms.add('crash');
  // Work that never leaves its queue is lost to a customer who was told that all is well.
  if (stillQueued) harms.add(harms.has('clean-failure') ? 'half-done' : 'silent-loss');
  return HARMS.find((harm) => harms.has(harm));
}

/** Lower is worse. Harm to money comes first, and then the harms in their order. */
export function urgencyOf(difference: Difference): number {
  const harm = harmOfDifference(difference);
  if (!harm) return 2 * HARMS.length;
  const harmed = difference.requests.filter((request) => request.harm === harm);
  const touchesMoney =
    !['clean-failure', 'hang'].includes(harm) &&
    harmed.some(({ effects }) => effects.some(isMoney));
  return HARMS.indexOf(harm) + (touchesMoney && !harmed.every(isWhole) ? 0 : HARMS.length);
}

/** A failed request whose work is all there leaves the customer with what they paid for. */
export const isWhole = ({ harm, effects }: RequestDifference): boolean =>
  harm === 'half-done' &&
  effects.every(({ type, source }) => type === 'remains' || source === 'bookkeeping');

export const MONEY_NAME = /charge|payment|payout|refund|balance|credit|invoice|transfer/i;

/** What a name quotes, such as a mail's subject, only speaks of money. */
const unquoted = (name: string): string => name.replace(/".*/s, '');

export const isMoney = ({ name, noun, money, changes = [] }: EffectDifference): boolean =>
  money !== undefined ||
  [name, noun, ...changes.map(({ path }) => path)].some((text) => MONEY_NAME.test(unquoted(text)));

// A reply can tell of a failure though its status is 200 or 302.
import type { ValueChange } from '../../../model/difference';
import { isRecord } from '../../../model/fingerprint';
import type { SeenReply } from '../history/history';
import { OTHER_FIELDS } from '../values/compare';

const ERROR_FIELD = /^(errors?|error_?(code|message)|fault)$/i;
const SUCCESS_FIELD = /^(ok|success)$/i;
const VERDICT_FIELD = /^(status|state|result|__typename)$/i;
const ERROR_VERDICT = /^(fail(ed|ure)?|declined|rejected|\w*error)$/i;
/** As deep as GraphQL puts the result of a mutation. Deeper errors are about something else. */
const DEEPEST = 3;

/**
 * Unless an experiment has shown it, it has to be unlike the healthy replies, lacking something that
 * they have, and has to say so itself: with an error that they do not hold, or by sending the customer
 * back to the form.
 */
export function isRefusal(
  reply: SeenReply,
  healthy: SeenReply[],
  changes: ValueChange[],
  isWrite: boolean,
): boolean {
  if (reply.isLikeRefusal) return true;
  if (healthy.length === 0 || healthy.some(({ got }) => got !== 'success')) return false;
  const lacksSomething = changes.some(({ type }) => type !== 'added' && type !== 'extra-item');
  if (!lacksSomething) return false;
  const body = reply.content?.body;
  if (reply.leadsBack && !healthy.some(({ leadsBack }) => leadsBack)) return true;
  const isFormAgain = reply.status === '200' && typeof body === 'string' && body.includes('<form');
  if (isFormAgain && healthy.every(({ status }) => status?.startsWith('3'))) return true;
  // A word alone makes no refusal. A write's effects show whether it was done. A read that still gives
  // all its content, such as an order that is called declined, is a wrong reply, as a wrong price is.
  if (changes.some(isOtherAmount) || !(isWrite || changes.some(isWithheld))) return false;
  return holdsError(body) && !healthy.some(({ content }) => holdsError(content?.body));
}

const isWithheld = ({ type, value, usual }: ValueChange): boolean =>
  type === 'absent' ||
  type === 'missing-item' ||
  (type === 'changed' && (usual === OTHER_FIELDS || (isFilled(usual) && !isFilled(value))));

const isOtherAmount = ({ path, type, value }: ValueChange): boolean =>
  type === 'changed' && /amount|total|price/i.test(path) && Number(value) > 0;

function holdsError(data: unknown, depth = 1): boolean {
  if (!isRecord(data) || depth > DEEPEST) return false;
  return Object.entries(data).some(
    ([field, value]) =>
      (ERROR_FIELD.test(field) && isFilled(value)) ||
      (SUCCESS_FIELD.test(field) && value === false) ||
      (VERDICT_FIELD.test(field) && ERROR_VERDICT.test(String(value))) ||
      holdsError(value, depth + 1),
  );
}

const isFilled = (value: unknown): boolean =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value);

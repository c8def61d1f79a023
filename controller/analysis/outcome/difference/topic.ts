// Outcomes that would take the same answer are asked about together. Each is still decided, and
// later recognised, by itself.
import type { Difference, RequestDifference } from '../../../model/difference';
import { fingerprint } from '../../../model/fingerprint';
import { essenceOf } from './essence';
import { harmOfDifference, isMoney, isWhole } from './harm';

/** Equal for the outcomes of one question. */
export function topicOf(difference: Difference): string {
  const harm = harmOfDifference(difference);
  const at = difference.requests.findIndex((request) => request.harm === harm);
  const harmed = difference.requests[at];
  // A rate limit's counter or a session is lost or doubled in the same way, whichever request it is for.
  if (harm === 'wrong-reply' && difference.requests.every(differsInBookkeepingAlone)) {
    const effects = difference.requests.flatMap((request) => request.effects);
    const kinds = new Set(effects.map(({ name, type, count }) => `${name} ${type} ${count}`));
    return fingerprint([[...kinds].sort(), essenceOf({ ...difference, requests: [] })]);
  }
  if (!harmed || harm === 'clean-failure' || harm === 'wrong-reply')
    return fingerprint(essenceOf(difference));

  // A later request with no effect of its own only shows what happened to this one.
  const others = difference.requests.filter(
    ({ effects }, index) => index < at || (index > at && effects.length > 0),
  );
  return fingerprint([
    harm,
    gistOf(harmed, difference),
    essenceOf({ ...difference, requests: others }),
  ]);
}

/** A record with other content may hold anything, and gets a question of its own. */
const differsInBookkeepingAlone = ({
  status,
  gotFirst,
  reply,
  effects,
}: RequestDifference): boolean =>
  (status ?? gotFirst) === undefined &&
  reply.length === 0 &&
  effects.length > 0 &&
  effects.every(({ source, type }) => source === 'bookkeeping' && /^(missing|doubled)$/.test(type));

/** The harm to a request, apart from how the customer learns of a failure. */
function gistOf(harmed: RequestDifference, difference: Difference): unknown {
  const { request, harm, status, reply } = harmed;
  const effects = harmed.effects.filter(({ source }) => source !== 'bookkeeping');
  const touchesMoney = effects.some(isMoney);
  if (isWhole(harmed)) return touchesMoney ? 'any request with money' : 'any request';
  if (!touchesMoney) {
    if (harm === 'hang') return 'any request';
    const areRepeatedCalls = effects.every(
      ({ type, source }) => type === 'doubled' && source === 'call',
    );
    // Sending at least once is a matter of the dependency, whichever message it is.
    if (areRepeatedCalls && status === undefined && reply.length === 0)
      return effects.map(({ name }) => name.split(' ')[0]);
  }
  const failure = { got: 'nothing' as const, status: undefined };
  const requests = [{ ...harmed, effects, ...(harm === 'half-done' && failure) }];
  return [request, essenceOf({ ...difference, requests }).requests];
}

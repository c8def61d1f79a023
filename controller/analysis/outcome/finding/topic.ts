// Outcomes that do the same harm, and so would take the same answer, are asked about together. Each is
// still decided, and later recognised, by itself.
import type { Difference, EffectDifference, RequestDifference } from '../../../model/difference';
import { fingerprint } from '../../../model/fingerprint';
import { essenceOf } from './essence';
import { harmedIn, harmOf, isMoney, isWhole, outsideEffectsOf } from './harm';

/** Equal for the outcomes of one question. */
export function topicId(difference: Difference): string {
  const harm = harmOf(difference);
  const harmed = harmedIn(difference);
  const ofApp = essenceOf({ ...difference, requests: [], unreported: undefined });
  if (!harmed) return fingerprint(harm && harm !== 'internal-only' ? ofApp : essenceOf(difference));

  // A later request only shows what happened to this one, unless it does a further harm outside.
  const others = difference.requests.flatMap((request) =>
    request === harmed ? [] : kindsOf(outsideEffectsOf(request)),
  );
  return fingerprint([harm, gistOf(harmed), others, { ...ofApp, internal: undefined }]);
}

/** The harm to a request, apart from how the customer learns of a failure, and from mere values. */
function gistOf(harmed: RequestDifference): unknown {
  const { harm, got, status, effects, failed } = harmed;
  const request = [harmed.request, harmed.route];
  const touchesMoney = effects.some(isMoney);
  if (harm === 'clean-failure') return request;
  if (isWhole(harmed)) return touchesMoney ? 'any request with money' : 'any request';
  if (harm === 'hang') return touchesMoney ? request : 'any request';
  if (harm === 'unknown') return kindsOf(effects.filter(({ type }) => type !== 'missing'));
  const areRepeatedCalls = effects.every((it) => it.type === 'doubled' && it.source === 'call');
  // Sending at least once is a matter of the dependency, whichever message it is.
  if (harm === 'doubled' && areRepeatedCalls && !touchesMoney && !failed)
    return [...new Set(effects.map(({ name }) => name.split(' ')[0]))];

  const telling = effects.filter(({ type }) => !failed || type !== 'missing');
  const outside = outsideEffectsOf(harmed);
  const observed = telling.filter(({ source }) => source === 'observation');
  const inside = telling.filter(({ leavesApp }) => !leavesApp);
  // An app that says no believes that nothing was done. One that breaks down was stopped halfway.
  const saysNo = failed && (got === 'success' || got === 'client-error');
  // Beside a charge or a mail, it matters only whether the app's own records are there.
  const kinds =
    outside.length > 0
      ? [kindsOf([...outside, ...observed]), inside.some(({ type }) => type !== 'changed'), saysNo]
      : kindsOf(telling);
  return [request, failed ? undefined : status, kinds];
}

function kindsOf(effects: EffectDifference[]): string[] {
  const kinds = effects.map(({ name, type, which, source }) =>
    JSON.stringify([name, type, source === 'store' ? undefined : which]),
  );
  return [...new Set(kinds)].sort();
}

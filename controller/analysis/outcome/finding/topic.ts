// Outcomes that have one cause, and so would take the same answer, are asked about together. Each is
// still decided, and later recognised, by itself.
import { traitsOf } from '../../../../wire/protocols';
import type { Call } from '../../../model/call';
import type { Difference, EffectDifference, RequestDifference } from '../../../model/difference';
import { fingerprint } from '../../../model/fingerprint';
import { attemptKey } from '../../identity/name';
import { essenceOf } from './essence';
import { harmOfDifference, isMoney, isWhole, outsideEffectsOf } from './harm';

/** Equal for the outcomes of one question. `calls` are those of an execution that ended so. */
export function topicOf(difference: Difference, calls: Call[] = []): string {
  const harm = harmOfDifference(difference);
  const at = difference.requests.findIndex((request) => request.harm === harm);
  const harmed = difference.requests[at];
  const ofApp = essenceOf({ ...difference, requests: [], unreported: undefined });
  if (!harmed) return fingerprint(harm && harm !== 'internal-only' ? ofApp : essenceOf(difference));

  // A later request only shows what happened to this one, unless it does a further harm outside.
  const others = difference.requests.flatMap((request, index) =>
    index === at ? [] : kindsOf(outsideEffectsOf(request)),
  );
  const gist = resendingDriver(harmed, calls) ?? gistOf(harmed);
  return fingerprint([harm, gist, others, { ...ofApp, internal: undefined }]);
}

/** A driver that sends a statement again once its reply is lost does so for every statement. */
function resendingDriver({ harm, effects }: RequestDifference, calls: Call[]): unknown {
  const [faulted, ...more] = calls.filter(({ fault }) => fault);
  if (harm !== 'doubled' || !faulted || more.length > 0) return undefined;
  if (!traitsOf(faulted.protocol).statements || effects.some((it) => it.leavesApp))
    return undefined;
  const isResent = calls.some(
    (call) =>
      call.parent === faulted.parent &&
      call.occurrence === faulted.occurrence + 1 &&
      attemptKey(call) === attemptKey(faulted),
  );
  return isResent ? [faulted.from, faulted.to] : undefined;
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

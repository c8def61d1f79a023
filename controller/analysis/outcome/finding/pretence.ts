// The outcomes that controls pretend. A control changes what the test saw, and nothing else.
import type { Difference } from '../../../model/difference';
import { fingerprint } from '../../../model/fingerprint';
import type { History } from '../history/history';
import { essenceOf } from './essence';

/** The request under test is the one that was faulted, or else the last that writes. */
export function asIfFailed(history: History): History {
  const { requests } = history;
  const tested =
    requests.find(({ faulted }) => faulted) ??
    requests.findLast(({ write }) => write) ??
    requests.at(-1);
  const replies = [{ got: 'server-error' as const, status: '500' }];
  return {
    ...history,
    requests: requests.map((one) => (one === tested ? { ...one, replies } : one)),
  };
}

export function asIfSucceeded(difference: Difference): Difference {
  const requests = difference.requests.map(({ request, effects }) => ({
    request,
    got: 'success' as const,
    reply: [],
    effects: effects.filter(({ type }) => type !== 'remains'),
  }));
  return { ...difference, requests: requests.filter(({ effects }) => effects.length > 0) };
}

/** The same for outcomes that differ only in what no observation shows, or in an error's status. */
export function lookOf(difference: Difference): string {
  const requests = difference.requests
    .map((request) => ({
      ...request,
      status: request.got === 'server-error' ? 'any' : request.status,
      effects: request.effects.filter(({ source }) => source === 'observation'),
    }))
    .filter(
      ({ got, status, reply, effects }) =>
        got !== 'success' || status !== undefined || reply.length + effects.length > 0,
    );
  return fingerprint(essenceOf({ ...difference, requests, internal: undefined }));
}

export const looksHealthy = (difference: Difference): boolean =>
  lookOf(difference) === fingerprint({});

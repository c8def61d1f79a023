// What the customer was told. Each phrase completes "the customer ...".
import type { RequestDifference, ValueChange } from '../../model/difference';
import { isRecord } from '../../model/fingerprint';
import { letsThrough } from '../outcome/finding/harm';
import { plainValue } from './plain';

/** The fields in which a reply is likely to give its reason, with the most readable first. */
const REASON_FIELDS = [
  /(message|msg|detail|reason)$/i,
  /error(_?code)?$/i,
  /(code|state|status)$/i,
];

/** The customer was told of a failure, though by a reply whose status says that all is well. */
export const isFailureInDisguise = ({ got, failed }: RequestDifference): boolean =>
  got === 'success' && failed === true;

/** Such a reply in the app's own words, and not in those of the injected error. */
export const givesReason = (request: RequestDifference): boolean =>
  isFailureInDisguise(request) && !request.echoesFault;

/** `gets an error (502)`, `is told "The card was declined"`, `is sent back to /sign-in` */
export function toldPhrase(request: RequestDifference): string {
  const { gotFirst } = request;
  return `${gotFirst === undefined ? '' : `first gets ${gotFirst} and then `}${lastTold(request)}`;
}

function lastTold(request: RequestDifference): string {
  const { got, status, usualStatus, reply } = request;
  if (got === 'waiting') return 'is left waiting';
  if (got === 'nothing') return 'gets no reply';
  const shown = status === undefined ? '' : ` (${status})`;
  // A GraphQL error comes with the status 200, which would only puzzle.
  if (got !== 'success') return `gets an error${status?.startsWith('2') ? '' : shown}`;
  if (letsThrough(request)) return `gets a success${shown} instead of a refusal (${usualStatus})`;
  if (isFailureInDisguise(request))
    return givesReason(request) ? failurePhrase(reply) : 'gets an error';
  return status && usualStatus
    ? `gets a success (${status} instead of ${usualStatus})`
    : `gets a success${shown}`;
}

function failurePhrase(reply: ValueChange[]): string {
  const fields = reply.flatMap(({ path, value }) => textsIn(path, value));
  const [, location] = fields.find(([path]) => path === 'headers.location') ?? [];
  const page = location && /^(?:\w+:\/\/[^/]*)?(\/[\w./-]*)/.exec(location)?.[1];
  if (page) return `is sent back to ${page}`;
  const reason = REASON_FIELDS.flatMap((pattern) => fields.filter(([path]) => pattern.test(path)))
    .map(([, text]) => plainValue(text))
    .find((quoted) => quoted?.startsWith('"'));
  return reason ? `is told ${reason}` : 'is told of a failure';
}

function textsIn(path: string, value: unknown): [path: string, text: string][] {
  if (typeof value === 'string') return [[path, value]];
  if (!isRecord(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([field, inner]) => textsIn(`${path}.${field}`, inner));
}

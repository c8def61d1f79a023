// Tells how the app handles each request in a way that does not depend on which test sent it, or
// when. So one run of the whole suite can show which of the tests would go otherwise today.
import type { CallRecord } from '../../../wire/call';
import { contentOf } from '../../../wire/content';
import type { Finished } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { Remembered, RequestKind } from '../../model/remembered';
import { shapeKey } from '../identity/name';
import { templateOf } from '../identity/naming';
import { scrub } from '../identity/template';
import { REQUESTS } from './participants';

type Templates = Remembered['templates'];
type SeenCall = Pick<
  CallRecord,
  'key' | 'parentKey' | 'from' | 'to' | 'protocol' | 'operation' | 'query' | 'request' | 'reply'
> &
  Pick<CallRecord, 'write' | 'poll'>;

export interface HandledRequest extends RequestKind {
  /** The keys of the request and of each call that it led to. */
  calls: [string, ...string[]];
}

/** How a message is framed or sent says nothing of what the app means by it. */
const INCIDENTAL_HEADER = /^(content-length|transfer-encoding|connection|keep-alive|if-.*)$/;

export function requestsIn(calls: SeenCall[], operations: Templates): HandledRequest[] {
  const children = groupBy(calls, ({ parentKey }) => parentKey);
  const shapeOf = (call: SeenCall): string =>
    shapeKey({ ...call, operation: templateOf({ operations, literals: [] }, call) });
  const beneath = (call: SeenCall): SeenCall[] =>
    (children.get(call.key) ?? []).flatMap((child) => [child, ...beneath(child)]);

  const entries = (children.get(null) ?? []).filter(({ poll }) => !poll);
  return entries.map((entry) => {
    const inner = beneath(entry);
    const described = (chosen: SeenCall[]): string[] =>
      chosen.map((call) => `${shapeOf(call)} ${call.reply?.class} ${fieldsOf(call).join()}`).sort();
    // How often something is read depends on how much data there is.
    const reads = (ofStores: boolean): string[] => [
      ...new Set(
        described(inner.filter((it) => !it.write && REQUESTS.includes(it.protocol) !== ofStores)),
      ),
    ];
    const writes = described(inner.filter(({ write }) => write));
    const gist = fingerprint([shapeOf(entry), entry.reply?.result, reads(false), writes]);
    return {
      route: fingerprint(shapeOf(entry)),
      kind: fingerprint([gist, reads(true)]),
      gist,
      calls: [entry.key, ...inner.map(({ key }) => key)],
    };
  });
}

/** Its calls' keys are their ids. */
export function requestsOf(
  { execution, evidence }: Finished,
  templates: Templates,
): HandledRequest[] {
  const calls = execution.calls.flatMap((call) => {
    const said = evidence.calls[call.id];
    return said ? { ...call, ...said, key: call.id, parentKey: call.parent } : [];
  });
  return requestsIn(calls, templates);
}

export const kindsAmong = (requests: RequestKind[]): RequestKind[] =>
  uniqueBy(requests, ({ kind }) => kind).map(({ route, kind, gist }) => ({ route, kind, gist }));

/** Those of `requests` that `others` have none like. */
export function unlike<Request extends RequestKind>(
  requests: Request[],
  others: RequestKind[],
  by: 'kind' | 'gist' = 'kind',
): Request[] {
  const known = new Set(others.map((other) => other[by]));
  return requests.filter((request) => !known.has(request[by]));
}

/** The names of what a call carries. The values differ from test to test. */
function fieldsOf(call: SeenCall): string[] {
  const headers = call.request.headers
    .map(([name]) => name.toLowerCase())
    .filter((name) => !INCIDENTAL_HEADER.test(name));
  const fields = Object.keys(contentOf(call)).map((name) => scrub(name).replace(/\d+/g, '#'));
  return [...new Set([...headers, ...fields])].sort();
}

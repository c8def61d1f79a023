// The values of a request and of a reply, by name. A value is replaced in its parsed field and the
// request is then written anew, so that whatever its format escapes stays escaped.
import type { TestExchange, TestRequest } from '../../../wire/test-exchange';
import { EXECUTION_HEADER } from '../../../wire/mark';

export type NamedValues = Map<string, string>;

export interface RawRequest extends Pick<TestExchange, 'method' | 'target' | 'headers'> {
  body: Buffer;
}

export interface RawReply {
  status: string;
  headers: TestExchange['headers'];
  /** With its content coding undone. */
  body: Buffer;
}

type Replacer = (name: string, value: string) => string;

/** These follow from the rest of the request, or from the execution. */
const DERIVED = ['content-length', 'transfer-encoding', 'expect', EXECUTION_HEADER];

export const headerOf = (
  { headers }: Pick<RawReply, 'headers'>,
  name: string,
): string | undefined => headers.find(([written]) => written.toLowerCase() === name)?.[1];

export const rawRequestOf = ({ method, target, headers, body }: TestRequest): RawRequest => ({
  ...{ method, target, headers },
  body: Buffer.from(body, 'base64'),
});

export function rawReplyOf({ reply }: TestExchange): RawReply {
  const { status = '', headers = [], body = '' } = reply ?? {};
  return { status, headers, body: Buffer.from(body, 'base64') };
}

export function requestFields(request: RawRequest): NamedValues {
  const fields: NamedValues = new Map();
  withFields(request, (name, value) => (fields.set(name, value), value));
  return fields;
}

/** Whatever keeps its value also keeps its bytes. The derived headers are left out. */
export function withFields(request: RawRequest, replace: Replacer): RawRequest {
  const [path = '', ...query] = request.target.split('?');
  const segments = path.split('/').map((segment, index) => replace(`path.${index}`, segment));
  const search = query.length > 0 ? `?${withPairs(query.join('?'), 'query', replace)}` : '';
  const headers = request.headers
    .filter(([name]) => !DERIVED.includes(name.toLowerCase()))
    .map(([name, value]): [string, string] => [
      name,
      name.toLowerCase() === 'cookie'
        ? withCookies(value, replace)
        : replace(`header.${name.toLowerCase()}`, value),
    ]);
  const body = withBody(request, replace);
  return { method: request.method, target: segments.join('/') + search, headers, body };
}

export function replyFields({ headers, body }: RawReply): NamedValues {
  const fields: NamedValues = new Map();
  for (const [name, value] of headers) {
    const cookie = /^set-cookie$/i.test(name) ? /^([^=]*)=([^;]*)/.exec(value) : null;
    if (cookie) fields.set(`cookie.${cookie[1]}`, cookie[2] ?? '');
    else fields.set(`header.${name.toLowerCase()}`, value);
  }
  const json = jsonOf(body);
  if (json) withLeaves(json, 'body', (name, value) => (fields.set(name, value), value));
  else fields.set('body', body.toString());
  return fields;
}

/** Undefined unless the body is an object or a list. */
export function jsonOf(body: Buffer): object | undefined {
  try {
    const data: unknown = JSON.parse(body.toString());
    return typeof data === 'object' && data !== null ? data : undefined;
  } catch {
    return undefined;
  }
}

const withCookies = (text: string, replace: Replacer): string =>
  text.replace(
    /([^=; ]+)=([^;]*)/g,
    (_pair, name: string, value: string) => `${name}=${replace(`cookie.${name}`, value)}`,
  );

function withPairs(text: string, place: string, replace: Replacer): string {
  return text
    .split('&')
    .map((pair, index) => {
      const [[name, value] = ['', '']] = new URLSearchParams(pair);
      const replaced = replace(`${place}.${index}.${name}`, value);
      return replaced === value ? pair : new URLSearchParams([[name, replaced]]).toString();
    })
    .join('&');
}

function withBody(request: RawRequest, replace: Replacer): Buffer {
  const { body } = request;
  if (body.length === 0) return body;
  const json = jsonOf(body);
  if (json) {
    const text = JSON.stringify(withLeaves(json, 'body', replace));
    return text === JSON.stringify(json) ? body : Buffer.from(text);
  }
  // Latin-1 gives every byte back, also those of an uploaded file.
  const text = body.toString('latin1');
  const isForm = headerOf(request, 'content-type')?.includes('x-www-form-urlencoded');
  return Buffer.from(isForm ? withPairs(text, 'body', replace) : replace('body', text), 'latin1');
}

function withLeaves(value: unknown, name: string, replace: Replacer): unknown {
  if (typeof value === 'string') return replace(name, value);
  if (typeof value === 'number') return Number(replace(name, String(value)));
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value))
    return value.map((item, index) => withLeaves(item, `${name}.${index}`, replace));
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      withLeaves(inner, `${name}.${key}`, replace),
    ]),
  );
}

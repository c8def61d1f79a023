import { STATUS_CODES } from 'node:http';
import type { ErrorReply } from '../../../wire/arming';
import { GRAPHQL_ERRORS } from '../../../wire/protocols/http';
import { garble } from '../garble';
import { HttpReplyCapture } from './capture';
import type { HttpExchange } from './exchange';
import { HttpHead } from './head';
import { decoded } from './semantics';

const DEFAULT_STATUS = '503';
/** These describe a body or a connection, so they cannot be carried over to another. */
const FRAMING_FIELDS = /^(content-length|transfer-encoding|trailer|connection)$/i;
const BODY_FIELDS = /^(content-(type|encoding|md5|digest)|etag)$/i;
/** RFC 9110 §15.3.5, §15.3.6, §15.4.5: these cannot carry a body, right or wrong. */
const BODILESS = new Set([204, 205, 304]);

/** A reply that the dependency never gave. */
export interface Substitute {
  status: number;
  headers: [name: string, value: string][];
  body: string;
}

/** GraphQL §7.1: a result with errors and no data, as a failed resolver gives. */
const GRAPHQL_FAILURE: Substitute = {
  status: 200,
  headers: [['Content-Type', 'application/json']],
  body: JSON.stringify({
    data: null,
    errors: [{ message: 'Internal server error', extensions: { code: 'INTERNAL_SERVER_ERROR' } }],
  }),
};

export function errorReply(
  code: string | undefined,
  configured: Record<string, ErrorReply> = {},
): Substitute {
  if (code === GRAPHQL_ERRORS) return GRAPHQL_FAILURE;
  const status = Number(code ?? DEFAULT_STATUS);
  const custom = configured[status] ?? configured.default ?? {};
  const body = custom.body ?? JSON.stringify({ error: STATUS_CODES[status] ?? 'Error' });
  const headers = Object.entries(custom.headers ?? {});
  const unlessGiven = (name: string, value: string): void => {
    if (!headers.some(([it]) => it.toLowerCase() === name.toLowerCase()))
      headers.push([name, value]);
  };
  unlessGiven('Content-Type', /^\s*[{[]/.test(body) ? 'application/json' : 'text/plain');
  if (status === 429) unlessGiven('Retry-After', '1');
  return { status, headers, body };
}

/** The real reply's status and fields, around a wrong body. */
export function garbledReply(
  status: number,
  fields: Substitute['headers'],
  real: Buffer,
): Substitute {
  const { body, contentType } = garble(decoded(real, fields));
  return {
    status: BODILESS.has(status) ? 200 : status,
    headers: [...fields.filter(([name]) => !BODY_FIELDS.test(name)), ['Content-Type', contentType]],
    body,
  };
}

export function render(
  { status, headers, body }: Substitute,
  { method, api }: HttpExchange,
  keepAlive: boolean,
): { bytes: Buffer; capture: HttpReplyCapture } {
  const content = Buffer.from(body);
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? 'Error'}`,
    ...headers.filter(([name]) => !FRAMING_FIELDS.test(name)).map((field) => field.join(': ')),
    `Content-Length: ${content.length}`,
    `Connection: ${keepAlive ? 'keep-alive' : 'close'}`,
  ].map((line) => line.replace(/[\r\n]+/g, ' '));
  const head = Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
  const capture = new HttpReplyCapture(new HttpHead(head), status, api);
  capture.complete = true;
  if (method === 'HEAD') return { bytes: head, capture };
  capture.add(content, 0, content.length);
  return { bytes: Buffer.concat([head, content]), capture };
}

// A reply as data that can be compared: every byte of its body, and the headers that say something.
import { isUtf8 } from 'node:buffer';
import type { CallRecord, Reply } from '../../../../wire/call';

/** They describe the connection or the encoding, or restate the body or the clock. */
const TRANSPORT_HEADER =
  /^(:.*|connection|keep-alive|transfer-encoding|content-(length|encoding|md5|digest)|date|age|etag|last-modified|vary|via|alt-svc|trailer|server-timing|x-(response-time|runtime|process-time|envoy-upstream-service-time)|heckler-execution)$/;

/** Each copy of the stack has ports of its own. */
const LOOPBACK_PORT = /\b(127\.0\.0\.1|localhost):\d{2,5}\b/g;

/** A string, or an integer that a double cannot hold. */
const STRING_OR_BIG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

export function contentOfReply({ exactReply }: CallRecord, shown: Reply): Record<string, unknown> {
  const headers = exactReply?.headers ?? shown.headers;
  const body = exactReply ? textOfBytes(Buffer.from(exactReply.body, 'base64')) : shown.body;
  return {
    ...headersAsData(headers),
    body: isBareToken(body, headers) ? body : bodyAsData(withoutPorts(body)),
    ...(exactReply?.restDigest !== undefined && { restOfBody: exactReply.restDigest }),
  };
}

/** A random token such as `8692e20215` now and then reads as a number, though its reply claims no JSON. */
const isBareToken = (body: string, headers: [string, string][]): boolean =>
  /^[\da-f]{8,}$/i.test(body) &&
  !headers.some(([name, value]) => name.toLowerCase() === 'content-type' && /json/i.test(value));

/** Latin-1 keeps every byte of a binary, so that it can be compared as any text is. */
const textOfBytes = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

const withoutPorts = (text: string): string => text.replace(LOOPBACK_PORT, '$1');

/** JSON as data, with big integers kept as their digits. Anything else stays text. */
export function bodyAsData(text: string): unknown {
  try {
    return JSON.parse(
      text.replace(STRING_OR_BIG_INTEGER, (token) => (token[0] === '"' ? token : `"${token}"`)),
    );
  } catch {
    return text;
  }
}

function headersAsData(fields: [string, string][]): Record<string, unknown> {
  const headers = new Map<string, string>();
  const cookies = new Map<string, unknown>();
  for (const [written, value] of fields) {
    const name = written.toLowerCase();
    if (name === 'set-cookie') cookies.set(...cookieOf(value));
    else if (!TRANSPORT_HEADER.test(name)) {
      headers.set(name, [headers.get(name) ?? [], withoutPorts(value)].flat().join(', '));
    }
  }
  return { headers: Object.fromEntries(headers), cookies: Object.fromEntries(cookies) };
}

/** RFC 6265 §4.1.1: a name, its value, and then attributes. */
function cookieOf(header: string): [name: string, cookie: unknown] {
  const [, name = '', value = '', attributes = ''] =
    /^([^=;]*)=?([^;]*);?(.*)$/s.exec(header) ?? [];
  return [name.trim(), { value, attributes: attributes.trim() }];
}

// SOAP 1.1 §6.1.1 puts the action in a header, and SOAP 1.2 in the media type (RFC 3902).
import type { ApiNamer } from './api';

const FIRST_IN_BODY = /<(?:[\w.-]+:)?Body(?:\s[^>]*)?>\s*<(?:[\w.-]+:)?([\w.-]+)/;

export const nameSoap: ApiNamer = ({ header, body }) => {
  const type = header('content-type') ?? '';
  const action = type.startsWith('application/soap+xml')
    ? (/;\s*action=([^;]*)/.exec(type)?.[1] ?? '')
    : header('soapaction');
  if (action === undefined) return null;
  // An empty action leaves it to the body.
  const name = action.match(/[\w.-]+/g)?.at(-1) ?? FIRST_IN_BODY.exec(body)?.[1];
  return name ? { name } : null;
};

// Ways in which a secret can be labelled and then wrapped, for property tests of redaction.
import { inspect } from 'node:util';
import fc from 'fast-check';

/** Every secret that is planted holds this, which no encoding below but base64 and hex alters. */
export const MARKER = 'PLANTED';

const escapeXml = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const form = (fields: Record<string, string>): string => new URLSearchParams(fields).toString();
const part = (name: string, content: string): string =>
  `--b\r\nContent-Disposition: form-data; name="${name}"\r\nContent-Type: text/plain\r\n\r\n${content}\r\n--b--`;

const LABELS: Record<string, (secret: string) => string> = {
  json: (password) => JSON.stringify({ user: 'ann', password }),
  plural: (secret) => JSON.stringify({ apiKeys: ['a', secret] }),
  pair: (value) => JSON.stringify([{ name: 'password', value }]),
  'reversed pair': (value) => JSON.stringify([{ value, name: 'api_key' }]),
  form: (secret) => form({ a: '1', client_secret: secret, b: '2' }),
  xml: (secret) => `<a><wsse:Password Type="text">${escapeXml(secret)}</wsse:Password></a>`,
  input: (secret) => `<input type="hidden" name="csrf_token" value="${escapeXml(secret)}">`,
  part: (secret) => part('api_key', secret),
  url: (secret) => `postgres://app:${encodeURIComponent(secret)}@db/app`,
  'coloured log': (password) => inspect({ password }, { colors: true }),
};

const WRAPPINGS: Record<string, (text: string) => string> = {
  percent: (text) => `next=${encodeURIComponent(text)}`,
  form: (payload) => form({ payload, n: '1' }),
  json: (note) => JSON.stringify({ note, n: 1 }),
  base64: (text) => `blob ${Buffer.from(text).toString('base64')}`,
  base64url: (text) => `/blobs/${Buffer.from(text).toString('base64url')}`,
  hex: (text) => `0x${Buffer.from(text).toString('hex')}`,
  xml: (text) => `<note>${escapeXml(text)}</note>`,
  input: (text) => `<input name="state" value="${escapeXml(text)}">`,
  part: (text) => part('note', text),
};

export interface Hiding {
  secret: string;
  /** Shows, by a name or a shape, that it is a secret. */
  label: string;
  wrappings: string[];
}

export const hidings: fc.Arbitrary<Hiding> = fc.record({
  secret: fc
    .stringMatching(/^[\w+/=.~!@$*-]{6,20}$/)
    .map((middle) => `${MARKER}${middle}${MARKER}`),
  label: fc.constantFrom(...Object.keys(LABELS)),
  wrappings: fc.array(fc.constantFrom(...Object.keys(WRAPPINGS)), { maxLength: 4 }),
});

export const wrapped = (text: string, { wrappings }: Hiding): string =>
  wrappings.reduce((inner, name) => WRAPPINGS[name]!(inner), text);

export const labelled = (hiding: Hiding): string =>
  wrapped(LABELS[hiding.label]!(hiding.secret), hiding);

/** Whether the marker can be read from the text, by decoding whatever parts of it can be decoded. */
export function reveals(text: string, depth = 4): boolean {
  if (text.includes(MARKER)) return true;
  if (depth === 0) return false;
  const plain = text.replace(/%(?:25)*([\dA-F]{2})/g, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
  return (plain.match(/[\w+/-]{10,}/g) ?? []).some((run) =>
    [0, 1, 2, 3].some((from) =>
      (['base64', 'hex'] as const).some((encoding) =>
        reveals(Buffer.from(run.slice(from), encoding).toString('latin1'), depth - 1),
      ),
    ),
  );
}

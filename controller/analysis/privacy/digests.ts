// What stands in a decision for a value that must not be committed: `<text 3fa9>`.
import { fingerprint, isRecord } from '../../model/fingerprint';
import { escapePattern } from '../identity/template';

/** Enough to notice another value, and too little to find a name or a number by trying them all. */
const DIGEST_LENGTH = 4;
const DIGEST = /<(?:text|number) [\da-f]{4}>/g;

export const digestOf = (value: string | number): string =>
  `<${typeof value === 'number' ? 'number' : 'text'} ${fingerprint(value).slice(0, DIGEST_LENGTH)}>`;

export const hasDigests = (data: unknown): boolean => JSON.stringify(data).search(DIGEST) >= 0;

/** `seen`, with a digest wherever `decided` has one for the same value. */
export function withDigestsOf<Data>(decided: Data, seen: Data): Data {
  const written = new Set<unknown>();
  mapScalars(decided, (scalar) => (written.add(scalar), scalar));
  const hiding = [...written].filter((one): one is string => hasDigests(one));
  return mapScalars(seen, (scalar) =>
    written.has(scalar) ? scalar : (hiding.find((text) => standsFor(text, scalar)) ?? scalar),
  ) as Data;
}

function standsFor(text: string, value: string | number): boolean {
  if (typeof value === 'number') return text === digestOf(value);
  const digests = text.match(DIGEST) ?? [];
  const pattern = new RegExp(`^${text.split(DIGEST).map(escapePattern).join('(.+?)')}$`, 's');
  const hidden = pattern.exec(value)?.slice(1);
  return hidden?.every((part, at) => digestOf(part) === digests[at]) ?? false;
}

/** Maps each text and number, the names of fields included. */
function mapScalars(data: unknown, map: (scalar: string | number) => unknown): unknown {
  if (Array.isArray(data)) return data.map((item) => mapScalars(item, map));
  if (isRecord(data)) {
    const fields = Object.entries(data).map(([name, inner]) => [map(name), mapScalars(inner, map)]);
    return Object.fromEntries(fields);
  }
  return typeof data === 'string' || typeof data === 'number' ? map(data) : data;
}

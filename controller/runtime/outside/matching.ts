// Whether a request is one that was recorded, give or take its fresh values.
import type { OutsideRequest } from '../../../wire/outside';

/** Each value of a request by its place: `/2` in the path, `?limit`, `.items.0.price`. */
export type RequestValues = Map<string, string>;

export interface ReadRequest {
  /** Requests with another outline are other requests, whatever their values. */
  outline: string;
  values: RequestValues;
  /** For people, and for committed files: `POST /charges/:id/refunds`. */
  name: string;
}

/** One place where a request differs from the recorded one. */
export interface FreshValue {
  place: string;
  recorded: string;
  now: string;
}

export const ID_NAME = /(^|[\W_])(s?id|uuid|ref|reference)s?$|[a-z](Id|ID|Sid|Ref|Reference)s?$/;

/** The last name in a place: `order` in `.metadata[order]`. */
export const nameAt = (place: string): string => place.match(/[a-z]\w*/gi)?.at(-1) ?? '';

const looksGenerated = (value: string): boolean =>
  (value.length >= 6 && /[\d@]/.test(value)) || (value.length >= 20 && /[A-Z]{2}/.test(value));

export function readRequest(request: OutsideRequest): ReadRequest {
  const { to, method, target, apiName, headers, body } = request;
  const header = (name: string): string | undefined =>
    headers.find(([written]) => written.toLowerCase() === name)?.[1];
  const [path = '', query = ''] = target.split(/\?(.*)/s);
  const values: RequestValues = new Map();
  const segments = path.split('/').map((segment, at) => {
    if (!looksGenerated(segment) && !/^\d+$/.test(segment)) return segment;
    // An RPC's path has its version in it, and never an id.
    if (header('content-type')?.startsWith('application/grpc')) return segment;
    values.set(`/${at}`, segment);
    return ':id';
  });
  addForm(values, '?', query);
  if (header('content-type')?.includes('x-www-form-urlencoded')) addForm(values, '.', body);
  else if (body !== '') addLeaves(values, 'body', parsed(body));

  const names = new Set([...values.keys()].map((place) => place.replace(/\d+/g, '')));
  const isSignedIn = header('authorization') !== undefined;
  const outline = JSON.stringify([to, method, segments, apiName, isSignedIn, [...names].sort()]);
  const name = [method, segments.join('/'), apiName].filter(Boolean).join(' ');
  return { outline, values, name };
}

export function freshValues(recorded: RequestValues, values: RequestValues): FreshValue[] {
  return [...new Set([...recorded.keys(), ...values.keys()])]
    .map((place) => ({ place, recorded: recorded.get(place) ?? '', now: values.get(place) ?? '' }))
    .filter(({ recorded, now }) => recorded !== now);
}

/** One id in place of another. A provider may well answer another amount or another word otherwise. */
export function isAnotherId({ place, recorded, now }: FreshValue): boolean {
  if (place.startsWith('/')) return true;
  const areNumbers = [recorded, now].every((value) => /^\d+$/.test(value));
  if (areNumbers) return ID_NAME.test(nameAt(place));
  return looksGenerated(recorded) && looksGenerated(now) && /^[^\s{<]+$/.test(now);
}

function addForm(values: RequestValues, prefix: string, text: string): void {
  for (const [name, value] of new URLSearchParams(text)) {
    let place = prefix + name;
    for (let count = 2; values.has(place); count++) place = `${prefix}${name}${count}`;
    values.set(place, value);
  }
}

function addLeaves(values: RequestValues, place: string, value: unknown): void {
  if (typeof value !== 'object' || value === null) return void values.set(place, String(value));
  for (const [name, inner] of Object.entries(value)) addLeaves(values, `${place}.${name}`, inner);
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

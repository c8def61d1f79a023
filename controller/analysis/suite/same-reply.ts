// Whether a dependency gave two tests the same reply, but for what differs between runs of one test.
import type { CallRecord } from '../../../wire/call';
import { parseBody } from '../../../wire/content';
import type { Traffic } from '../../model/recording';
import { identify } from '../identity/identify';
import type { Naming } from '../identity/naming';

type Reply = CallRecord['reply'];

/** By the id of a call, the places in its reply that were not the same in every healthy run. */
export type VaryingPlaces = Record<string, string[]>;

/** A page or a serialised record is compared word by word, or one time in it would excuse it all. */
const BETWEEN_WORDS = /[\s"'<>;,&]+/;

const knownWords = new WeakMap<object, Map<string, string>>();

export function varyingPlaces(runs: Traffic[], naming: Naming): VaryingPlaces {
  const byId = runs.map(
    ({ records }) =>
      new Map(identify(records, naming).map(({ name, record }) => [name.id, record])),
  );
  const varying: VaryingPlaces = {};
  for (const [id, { reply }] of byId.at(-1) ?? []) {
    const others = byId.slice(0, -1).flatMap((records) => records.get(id) ?? []);
    const places = new Set(others.flatMap((other) => differingPlaces(reply, other.reply)));
    if (places.size > 0) varying[id] = [...places];
  }
  return varying;
}

export function isSameReply(one: Reply, other: Reply, varying: string[]): boolean {
  const excused = new Set(varying);
  return differingPlaces(one, other).every((place) => excused.has(place));
}

function differingPlaces(one: Reply, other: Reply): string[] {
  if (!one?.truncated && one?.result === other?.result && one?.body === other?.body) return [];
  const [left, right] = [wordsOf(one), wordsOf(other)];
  return [...new Set([...left.keys(), ...right.keys()])].filter(
    (place) => left.get(place) !== right.get(place),
  );
}

function wordsOf(reply: Reply): Map<string, string> {
  if (!reply) return new Map();
  const known = knownWords.get(reply);
  if (known) return known;
  const words = new Map([['result', reply.result]]);
  // Of what lies past the capture limit, only its length is known.
  if (reply.truncated) words.set('size', String(reply.size));
  const add = (place: string, value: unknown): void => {
    if (typeof value === 'object' && value !== null)
      for (const [key, inner] of Object.entries(value)) add(`${place}.${key}`, inner);
    else
      for (const [index, word] of String(value).split(BETWEEN_WORDS).entries())
        words.set(`${place} ${index}`, word);
  };
  add('body', parseBody(reply.body, reply.headers));
  knownWords.set(reply, words);
  return words;
}

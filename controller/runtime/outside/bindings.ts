// Gives a recorded reply the values of the execution that it now answers.
import { isUtf8 } from 'node:buffer';
import { randomInt } from 'node:crypto';
import { ALPHABETS } from '../../../wire/alphabets';
import type { Fields, OutsideReply } from '../../../wire/outside';
import { type FreshValue, ID_NAME, nameAt, parsed, type RequestValues } from './matching';

/** A shorter value may be in a reply by chance, so it is bound only under its own name. */
const DISTINCT_LENGTH = 6;
const FRESH_CHARACTERS = 10;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*/g;

/** What stands for each recorded value in one execution. */
export class Bindings {
  private readonly anywhere = new Map<string, string>();
  /** By a field's name and its recorded value. */
  private readonly named = new Map<string, string>();

  /** Whether an earlier request or reply has already put the one in place of the other. */
  explains({ place, recorded, now }: FreshValue): boolean {
    return this.valueFor(nameAt(place), recorded) === now;
  }

  bind({ place, recorded, now }: FreshValue): void {
    // A short id in a path is the `id` of what comes back.
    this.named.set(`${nameAt(place) || 'id'} ${recorded}`, now);
    if (recorded.length >= DISTINCT_LENGTH) this.anywhere.set(recorded, now);
  }

  /** Gives whatever a write has created a new id, as its provider would. `known` are older values. */
  renewId(reply: OutsideReply, known: (value: string) => boolean): void {
    const top = parsed(Buffer.from(reply.body, 'base64').toString());
    const [name, id] = ownIdOf(top) ?? [];
    if (name === undefined || id === undefined || known(id)) return;
    this.bind({ place: name, recorded: id, now: anotherLike(id) });
  }

  /** `values` are those of the recorded request. A field that repeats one repeats today's. */
  apply(reply: OutsideReply, recorded: RequestValues, values: RequestValues): OutsideReply {
    for (const [place, value] of recorded) {
      const now = values.get(place) ?? value;
      const isRebound = this.valueFor(nameAt(place), value) !== now;
      if (isRebound) this.bind({ place, recorded: value, now });
    }
    const bytes = Buffer.from(reply.body, 'base64');
    const inFields = (fields: Fields): Fields =>
      fields.map(([name, value]) => [name, this.inText(value, (now) => /^[ -~]*$/.test(now))]);
    return {
      status: reply.status,
      headers: inFields(reply.headers),
      body: this.inBody(bytes, reply.headers).toString('base64'),
      trailers: inFields(reply.trailers),
    };
  }

  private inBody(bytes: Buffer, headers: Fields): Buffer {
    const isFramed = headers.some(([, value]) => value.startsWith('application/grpc'));
    if (isFramed || !isUtf8(bytes)) {
      // A binary format counts its bytes, so only a value of the same length can take another's place.
      const fits = (now: string, old: string): boolean => Buffer.byteLength(now) === old.length;
      return Buffer.from(this.inText(bytes.toString('latin1'), fits), 'latin1');
    }
    const text = bytes.toString();
    return Buffer.from(typeof parsed(text) === 'object' ? this.inJson(text) : this.inText(text));
  }

  /** Token by token, since parsing would round large numbers. */
  private inJson(json: string): string {
    let name = '';
    return json.replace(JSON_TOKEN, (token, quoted?: string, colon?: string) => {
      const value = quoted ? (JSON.parse(quoted) as string) : token;
      if (colon) name = nameAt(value);
      const now = colon ? this.inText(value) : this.valueFor(name, value);
      if (now === value) return token;
      if (quoted) return JSON.stringify(now) + (colon ?? '');
      return /^-?\d+(\.\d+)?$/.test(now) ? now : token;
    });
  }

  private valueFor(name: string, value: string): string {
    return this.named.get(`${name || 'id'} ${value}`) ?? this.inText(value);
  }

  private inText(text: string, fits: (now: string, old: string) => boolean = () => true): string {
    const found = [...this.anywhere].filter(([old, now]) => text.includes(old) && fits(now, old));
    if (found.length === 0) return text;
    const olds = found.map(([old]) => old).sort((a, b) => b.length - a.length);
    const literals = olds.map((old) => old.replace(/[^\w]/g, (it) => `\\${it}`)).join('|');
    const pattern = new RegExp(`(?<!\\d(?=\\d))(?:${literals})(?!(?<=\\d)\\d)`, 'g');
    return text.replace(pattern, (old) => this.anywhere.get(old) ?? old);
  }
}

/** The id of the thing that a reply describes, which may be wrapped, as in `{ data: { id } }`. */
function ownIdOf(value: unknown): [name: string, id: string] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const fields = Object.entries(value);
  const ids = fields.filter(([name, id]) => ID_NAME.test(name) && /\d/.test(`${id}`));
  const scalars = ids.filter(([, id]) => typeof id !== 'object');
  const own = scalars.find(([name]) => /^_?(s?id|uuid)$/i.test(name));
  const [name, id] = own ?? (scalars.length === 1 ? scalars[0] : undefined) ?? [];
  if (name !== undefined) return [name, String(id)];
  const inner = fields.filter(([, each]) => typeof each === 'object' && each !== null);
  return inner.length === 1 ? ownIdOf(inner[0]?.[1]) : undefined;
}

/** Keeps its prefix and its form, which clients check. A short number grows, to stay unique. */
function anotherLike(id: string): string {
  const [, prefix, counter] = /^(\D*)(\d{1,5})$/.exec(id) ?? [];
  if (counter) return `${prefix}${randomInt(100_000, 1_000_000_000)}`;
  const from = Math.max(id.search(/\d/) + 1, id.length - FRESH_CHARACTERS);
  const tail = [...id.slice(from)].map((character) => {
    const alphabet = ALPHABETS.find((each) => each.includes(character));
    return alphabet?.[randomInt(alphabet.length)] ?? character;
  });
  return id.slice(0, from) + tail.join('');
}

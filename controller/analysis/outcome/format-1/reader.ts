import { canonical, compare, fingerprint, isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import {
  isEpoch,
  isIdKey,
  isNumeric,
  looksFresh,
  replaceTimes,
  replaceWords,
  wordsOf,
} from '../../identity/fresh';
import { type Leaf, mapLeaves } from './leaves';
import type { Volatility } from './volatility';
import { freshWordsOf, splitAtPrices } from './wording';

export const VARIES = '<varies>';

const LONGEST_TEXT = 200;
const OWN_ID = ['id', '_id', 'uuid'];

export interface Row {
  table: string;
  record: unknown;
  /** The record's own id, if it is one that changes from execution to execution. */
  id?: string;
}

type Refer = (referent: Row | string) => string;

/** Finds the fresh values in records, and what each refers to: a record, or just itself. */
export class Reader {
  private readonly sets: Record<Exclude<keyof Volatility, 'wordings'>, Set<string>>;
  private readonly wordings: Volatility['wordings'];
  private owners = new Map<string | undefined, Row[]>();

  constructor({ stable, volatile, growing, unordered, priced, wordings }: Volatility) {
    this.wordings = wordings;
    this.sets = {
      stable: new Set(stable),
      volatile: new Set(volatile),
      growing: new Set(growing),
      unordered: new Set(unordered),
      priced: new Set(priced),
    };
  }

  ownId(table: string, record: unknown): string | undefined {
    if (!isRecord(record)) return undefined;
    const key = OWN_ID.find((name) => ['string', 'number'].includes(typeof record[name]));
    if (key === undefined) return undefined;
    const id = String(record[key]);
    // A counter repeats between healthy runs, but not after an insert that was rolled back.
    const isSerial = /^([a-z]+[_-])?\d+$/i.test(id);
    return isSerial || !this.sets.stable.has(`${table}.${key}`) ? id : undefined;
  }

  learnOwners(rows: Row[]): void {
    this.owners = groupBy(rows, ({ id }) => id);
  }

  read(row: Row, refer: (referent: Row | string, leaf: Leaf) => string): unknown {
    return mapLeaves(
      row.record,
      row.table,
      (leaf) => this.readLeaf(row, leaf, (referent) => refer(referent, leaf)),
      (path, items) => {
        if (this.sets.growing.has(path)) return VARIES;
        return this.sets.unordered.has(path)
          ? items.sort((a, b) => compare(canonical(a), canonical(b)))
          : items;
      },
    );
  }

  private readLeaf(row: Row, leaf: Leaf, refer: Refer): unknown {
    const { path, key, value } = leaf;
    if (value === null || value === '') return value;
    if (typeof value === 'boolean') return this.sets.volatile.has(path) ? VARIES : value;
    if (isEpoch(key, value)) return '<time>';
    const text = replaceTimes(String(value), '<time>');
    if (text === '<time>') return text;

    const isOwn = row.id === text && OWN_ID.some((name) => path === `${row.table}.${name}`);
    if (isOwn) return refer(row);
    if (typeof value === 'number' || isNumeric(text)) return this.readNumber(leaf, refer);
    const [owner] = this.owners.get(text) ?? [];
    return owner ? refer(owner) : this.readText(leaf, text, refer);
  }

  /** Counters coincide, so a number names a record for certain only where its field says so. */
  private readNumber({ path, key, value }: Leaf, refer: Refer): unknown {
    const isVolatile = this.sets.volatile.has(path);
    const field = OWN_ID.includes(key) ? (path.split('.').at(-2) ?? '') : key;
    const stem = lettersOf(field.replace(/[_-]?id$/i, ''));
    const candidates = this.owners.get(String(value)) ?? [];
    const named = candidates.find(
      ({ table }) => stem.length > 2 && lettersOf(table).startsWith(stem),
    );
    if (named) return refer(named);

    if (!isIdKey(key)) return isVolatile ? VARIES : value;
    const [guess] = candidates;
    // Which table's counter it shares can change from one execution to the next.
    if (guess && (isVolatile || OWN_ID.includes(key)))
      return refer(guess).replace(guess.table, 'record');
    return isVolatile ? refer(`${stem} ${value}`) : value;
  }

  /** `text` is the leaf's value without its times. */
  private readText({ path, value }: Leaf, text: string, refer: Refer): string {
    const isVolatile = this.sets.volatile.has(path);
    const wordings = (isVolatile && this.wordings[path]) || [];
    const fresh = isVolatile
      ? freshWordsOf(text, wordings)
      : new Set(this.sets.stable.has(path) ? [] : wordsOf(text).filter(looksFresh));
    const ownerOfWord = (word: string): Row | undefined =>
      isNumeric(word) ? undefined : this.owners.get(word)?.[0];
    const isSentence =
      wordings.length > 0 || (/\s/.test(text) && (text !== value || fresh.size > 0));
    if (isVolatile && !isSentence && !wordsOf(text).some(ownerOfWord)) return refer(text);

    const scrubWord = (word: string): string => {
      const referent = ownerOfWord(word) ?? (fresh.has(word) ? word : undefined);
      if (referent === undefined) return word;
      return isNumeric(word) ? '<id>' : refer(referent);
    };
    const scrubbed = (this.sets.priced.has(path) ? splitAtPrices(text) : [text])
      .map((part, at) => (at % 2 === 1 ? part : replaceWords(part, scrubWord)))
      .join('');
    return scrubbed.length > LONGEST_TEXT
      ? `${scrubbed.slice(0, LONGEST_TEXT)}… <${fingerprint(scrubbed)}>`
      : scrubbed;
  }
}

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');

import { canonical, compare, fingerprint, isRecord } from '../fingerprint';
import { groupBy } from '../group';
import {
  isEpoch,
  isIdKey,
  isNumeric,
  looksFresh,
  replaceTimes,
  replaceWords,
  wordsOf,
} from '../identity/fresh';
import { type Leaf, mapLeaves } from './leaves';
import type { Volatility } from './volatility';

const LONGEST_TEXT = 200;
const OWN_ID = ['id', '_id', 'uuid'];

export interface Row {
  table: string;
  record: unknown;
  /** The record's own id, if it is one that changes from execution to execution. */
  id?: string;
}

/** Finds the fresh values in records, and what each refers to: a record, or just itself. */
export class Reader {
  private readonly sets: Record<keyof Volatility, Set<string>>;
  private owners = new Map<string | undefined, Row[]>();

  constructor({ stable, volatile, growing, unordered }: Volatility) {
    this.sets = {
      stable: new Set(stable),
      volatile: new Set(volatile),
      growing: new Set(growing),
      unordered: new Set(unordered),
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
        if (this.sets.growing.has(path)) return '<varies>';
        return this.sets.unordered.has(path)
          ? items.sort((a, b) => compare(canonical(a), canonical(b)))
          : items;
      },
    );
  }

  private readLeaf(
    row: Row,
    { path, key, value }: Leaf,
    refer: (referent: Row | string) => string,
  ): unknown {
    const isVolatile = this.sets.volatile.has(path);
    if (value === null || value === '') return value;
    if (typeof value === 'boolean') return isVolatile ? '<varies>' : value;
    if (isEpoch(key, value)) return '<time>';
    const text = replaceTimes(String(value), '<time>');
    if (text === '<time>') return text;

    const isOwn = row.id === text && OWN_ID.some((name) => path === `${row.table}.${name}`);
    const owner = isOwn ? row : this.ownerOf(text, key, path);
    if (owner) return refer(owner);
    if (typeof value === 'number' || isNumeric(text)) {
      if (!isVolatile) return value;
      return isIdKey(key) ? refer(text) : '<varies>';
    }

    const isStable = this.sets.stable.has(path);
    const isFresh = (word: string): boolean =>
      (isVolatile && /\d/.test(word)) || (!isStable && looksFresh(word));
    const ownerOfWord = (word: string): Row | undefined =>
      isNumeric(word) ? undefined : this.owners.get(word)?.[0];
    const words = wordsOf(text);
    const isSentence = /\s/.test(text) && (text !== value || words.some(isFresh));
    if (isVolatile && !isSentence && !words.some(ownerOfWord)) return refer(text);

    const scrubbed = replaceWords(text, (word) => {
      const referent = ownerOfWord(word) ?? (isFresh(word) ? word : undefined);
      return referent === undefined ? word : refer(referent);
    });
    return scrubbed.length > LONGEST_TEXT
      ? `${scrubbed.slice(0, LONGEST_TEXT)}… <${fingerprint(scrubbed)}>`
      : scrubbed;
  }

  /** Small numbers coincide, so one refers to a record only where its field's name says so. */
  private ownerOf(text: string, key: string, path: string): Row | undefined {
    const candidates = this.owners.get(text) ?? [];
    if (!isNumeric(text)) return candidates[0];
    const field = (OWN_ID.includes(key) ? (path.split('.').at(-2) ?? '') : key).toLowerCase();
    const stem = field.replace(/[_-]?id$/, '').replace(/[^a-z]/g, '');
    const named = candidates.find(
      ({ table }) =>
        stem.length > 2 &&
        table
          .toLowerCase()
          .replace(/[^a-z]/g, '')
          .startsWith(stem),
    );
    return (
      named ??
      (isIdKey(key) && (OWN_ID.includes(key) || this.sets.volatile.has(path))
        ? candidates[0]
        : undefined)
    );
  }
}

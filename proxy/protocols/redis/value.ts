import { CAPTURE_LIMIT } from '../../../wire/call';
import { clip, TEXT_BUDGET } from '../ordered/evidence';
import { type Flow, Unreadable } from '../ordered/flow';

export type RedisValue = string | null | RedisValue[];

type Span = [start: number, end: number];

const DEEPEST = 128;
const LONGEST_STRING = 1000;
const LONGEST_BLOB = 32 * 1024;
const MOST_ITEMS = 256;

/** RESP2 and RESP3 types, by their first byte. */
const LINES = '+-:,#(_';
const BLOBS = '$!=';
const LISTS = '*~>';
const MAPS = '%|';

/** Reads one RESP value of any size, and keeps the start of it. A map becomes a flat list. */
export class ValueReader {
  /** The first byte of the value, apart from any attributes. */
  type = '';
  /** How many items the value declares, if it is a list. */
  length = 0;
  /** The start of its strings as they were sent, leaving out those in inner lists. */
  readonly blobs: Buffer[] = [];
  private readonly root: RedisValue[] = [];
  private readonly start: number;
  private room: number;
  private itemsLeft: number;
  private spans?: WeakMap<RedisValue[], Span>;

  /**
   * `spill` must empty the flow of withheld bytes, and runs whenever there are too many, but never on
   * the value's last byte, so that a job can still be kept from its worker. `messages` is for a value
   * that holds up to that many, of which each needs the room of one.
   */
  constructor(
    private readonly flow: Flow,
    private readonly spill: (reader: ValueReader) => unknown,
    messages = 1,
  ) {
    this.room = messages * TEXT_BUDGET;
    this.itemsLeft = messages * MOST_ITEMS;
    this.start = flow.position;
  }

  /** What has been read so far. */
  get value(): RedisValue {
    return this.root[0] ?? null;
  }

  get size(): number {
    return this.flow.position - this.start;
  }

  /** Where one of its inner lists lies among its bytes. */
  spanOf(list: RedisValue[]): Span {
    return this.spans?.get(list) ?? [0, this.size];
  }

  read(): Promise<void> {
    return this.readInto(this.root, 0);
  }

  /** A command typed by hand: words on one line. */
  async readInline(): Promise<void> {
    const line = (await this.flow.line()).toString();
    if (!line.endsWith('\n')) throw new Unreadable('malformed Redis');
    const words: RedisValue[] = [];
    for (const [word] of line.matchAll(/"(?:[^"\\]|\\.)*"|'[^']*'|[^ \t-\r]+/g)) {
      this.keep(words, clip(word.replace(/^(["'])(.*)\1$/, '$2'), LONGEST_STRING));
      this.length++;
    }
    this.root.push(words);
  }

  private async readInto(list: RedisValue[], depth: number): Promise<void> {
    if (depth > 0 && this.flow.withheld > CAPTURE_LIMIT) await this.spill(this);
    const start = this.size;
    const line = await this.flow.line();
    const type = line.toString('latin1', 0, 1);
    if (depth === 0) this.type = type;
    if (depth > DEEPEST || line.at(-2) !== 0x0d || line.at(-1) !== 0x0a) {
      throw new Unreadable('malformed Redis');
    }
    const text = line.toString('utf8', 1, line.length - 2);
    if (LINES.includes(type)) this.keep(list, type === '_' ? null : clip(text, LONGEST_STRING));
    else if (!/^(-1|\d{1,12})$/.test(text)) throw new Unreadable('malformed Redis');
    else if (text === '-1') this.keep(list, null);
    else if (BLOBS.includes(type)) await this.readBlob(list, Number(text), depth < 2);
    else if (LISTS.includes(type) || MAPS.includes(type)) {
      const items: RedisValue[] = [];
      const length = Number(text) * (MAPS.includes(type) ? 2 : 1);
      if (type !== '|') this.keep(list, items);
      if (depth === 0) this.length = length;
      for (let left = length; left > 0; left--) await this.readInto(items, depth + 1);
      if (depth > 0) (this.spans ??= new WeakMap()).set(items, [start, this.size]);
      // Attributes only annotate the value that follows them.
      if (type === '|') await this.readInto(list, depth);
    } else throw new Unreadable('malformed Redis');
  }

  private async readBlob(list: RedisValue[], length: number, isOuter: boolean): Promise<void> {
    const isKept = isOuter && this.room > 0 && this.itemsLeft > 0;
    const kept = Math.min(length, isKept ? LONGEST_BLOB : LONGEST_STRING);
    const start = (await this.flow.read(kept + 2)).subarray(0, kept);
    if (isKept) this.blobs.push(start);
    const text = start.toString('utf8', 0, LONGEST_STRING);
    this.keep(list, length > LONGEST_STRING ? `${text}…` : text);
    if (length === kept) return;
    await this.flow.stream(length - kept - 1, () =>
      this.flow.withheld > CAPTURE_LIMIT ? this.spill(this) : null,
    );
    await this.flow.read(1);
  }

  private keep(list: RedisValue[], value: RedisValue): void {
    if (this.room <= 0 || --this.itemsLeft < 0) return;
    if (typeof value === 'string') this.room -= value.length;
    list.push(value);
  }
}

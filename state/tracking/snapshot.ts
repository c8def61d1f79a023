import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Counters, StoredRow, Store, Table } from '../store';
import { MOST_BYTES, MOST_ROWS, TooLarge } from './limits';

interface Block {
  position: number;
  length: number;
  count: number;
  /** A checksum of each row's key, made when rows are first looked up by key. */
  keys?: Uint32Array;
}

/**
 * All that a store held at one time. The rows are in a file, so that memory does not grow with
 * them. The file has no name: nobody else can open it, and it is gone however Heckler ends.
 */
export class StoreSnapshot {
  readonly tables = new Map<string, Table>();
  counters: Counters = new Map();
  private readonly blocks = new Map<string, Block[]>();
  private bytes = 0;
  private rowCount = 0;

  private constructor(private readonly file: FileHandle) {}

  static async take(store: Store): Promise<StoreSnapshot> {
    const path = join(tmpdir(), `heckler-${randomUUID()}`);
    const snapshot = new StoreSnapshot(await open(path, 'wx+', 0o600));
    try {
      await unlink(path);
      const tables = await store.tables();
      await checkSize(store, tables);
      for (const table of tables) await snapshot.add(table, store.rows(table));
      snapshot.counters = (await store.counters?.()) ?? new Map();
      return snapshot;
    } catch (error) {
      await snapshot.discard();
      throw error;
    }
  }

  /** None, for a table that did not exist. */
  async *rows(tableId: string): AsyncIterable<StoredRow[]> {
    for (const block of this.blocks.get(tableId) ?? []) yield this.read(block);
  }

  countOf(tableId: string): number {
    return (this.blocks.get(tableId) ?? []).reduce((sum, { count }) => sum + count, 0);
  }

  /** Reads only the blocks that may hold one of the keys. */
  async rowsWith(table: Table, keys: Set<string>): Promise<StoredRow[]> {
    const wanted = new Set([...keys].map((key) => crc32(key)));
    let found: StoredRow[] = [];
    for (const block of this.blocks.get(table.id) ?? []) {
      if (block.keys?.some((key) => wanted.has(key)) === false) continue;
      const rows = await this.read(block);
      const sums = (block.keys ??= Uint32Array.from(rows, (row) => crc32(table.keyOf(row))));
      const likely = rows.filter((_, at) => wanted.has(sums[at] as number));
      found = found.concat(likely.filter((row) => keys.has(table.keyOf(row))));
    }
    return found;
  }

  discard(): Promise<void> {
    return this.file.close();
  }

  private async read({ position, length }: Block): Promise<StoredRow[]> {
    const { buffer } = await this.file.read(Buffer.allocUnsafe(length), 0, length, position);
    return JSON.parse(buffer.toString()) as StoredRow[];
  }

  private async add(table: Table, batches: AsyncIterable<StoredRow[]>): Promise<void> {
    const blocks: Block[] = [];
    for await (const batch of batches) {
      const bytes = Buffer.from(JSON.stringify(batch));
      blocks.push({ position: this.bytes, length: bytes.length, count: batch.length });
      this.bytes += bytes.length;
      this.rowCount += batch.length;
      // As text, rows can take a few times the room that the store reported.
      if (this.rowCount > MOST_ROWS || this.bytes > 4 * MOST_BYTES) throw new TooLarge();
      await this.file.appendFile(bytes);
    }
    this.tables.set(table.id, table);
    this.blocks.set(table.id, blocks);
  }
}

/** The app may have filled the store since it was found. */
async function checkSize(store: Store, tables: Table[]): Promise<void> {
  if ((await store.describe()).bytes > MOST_BYTES) throw new TooLarge();
  const total = { rows: 0, bytes: 0 };
  for (const table of tables) {
    const size = await store.sizeOf?.(table);
    total.rows += size?.rows ?? 0;
    total.bytes += size?.bytes ?? 0;
    if (total.rows > MOST_ROWS || total.bytes > MOST_BYTES) throw new TooLarge();
  }
}

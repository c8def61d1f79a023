import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Counters, StoredRow, Store, Table } from '../store';
import { MOST_BYTES, MOST_ROWS, TooLarge } from './limits';

interface Block {
  position: number;
  length: number;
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
      for (const table of await store.tables()) await snapshot.add(table, store.rows(table));
      snapshot.counters = (await store.counters?.()) ?? new Map();
      return snapshot;
    } catch (error) {
      await snapshot.discard();
      throw error;
    }
  }

  /** None, for a table that did not exist. */
  async *rows(tableId: string): AsyncIterable<StoredRow[]> {
    for (const { position, length } of this.blocks.get(tableId) ?? []) {
      const { buffer } = await this.file.read(Buffer.allocUnsafe(length), 0, length, position);
      yield JSON.parse(buffer.toString()) as StoredRow[];
    }
  }

  discard(): Promise<void> {
    return this.file.close();
  }

  private async add(table: Table, batches: AsyncIterable<StoredRow[]>): Promise<void> {
    const blocks: Block[] = [];
    for await (const batch of batches) {
      const bytes = Buffer.from(JSON.stringify(batch));
      blocks.push({ position: this.bytes, length: bytes.length });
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

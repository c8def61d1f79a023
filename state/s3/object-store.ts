import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ChangedRow } from '../../wire/changed-row';
import { contentOf } from '../files/content';
import { familyOf } from '../files/family';
import type { FollowedStore } from '../followed-store';
import type { RowFields } from '../store';
import { MOST_BYTES } from '../tracking/limits';
import type { ListedObject, ObjectContent, S3Client } from './client';

/** Every look lists them all, a thousand at a time. */
const MOST_OBJECTS = 10_000;
/** A larger object is known by its size alone. */
const MOST_BYTES_READ = 16 * 2 ** 20;

export interface Listing {
  buckets: string[];
  objects: Map<string, ListedObject>;
}

/** Refuses a store past the limits as soon as its listing shows that. */
export async function listAll(client: S3Client): Promise<Listing> {
  const listing: Listing = { buckets: await client.buckets(), objects: new Map() };
  let bytes = 0;
  for (const bucket of listing.buckets) {
    for await (const page of client.objects(bucket)) {
      for (const object of page) listing.objects.set(object.path, object);
      bytes += page.reduce((sum, { size }) => sum + size, 0);
      if (listing.objects.size <= MOST_OBJECTS && bytes <= MOST_BYTES) continue;
      const limit = `${MOST_OBJECTS.toLocaleString('en')} objects or ${MOST_BYTES / 2 ** 20} MiB`;
      throw new Error(`it holds more than ${limit}`);
    }
  }
  return listing;
}

/** The buckets of an S3 server. A bucket counts as a table does: the app must create it first. */
export class ObjectStore implements FollowedStore {
  readonly kind = { protocol: 's3', hasSchema: true };
  readonly servers: string[];
  /** An object that is put back gets a new version, which then stands here. */
  private original: Listing = { buckets: [], objects: new Map() };
  private latest = this.original;
  private contents = new Map<string, ObjectContent>();
  /** How the objects that have changed stood at the last look. */
  private readonly rows = new Map<string, RowFields | null>();

  constructor(
    readonly service: string,
    readonly whyShared: string | null,
    private readonly client: S3Client,
  ) {
    this.servers = [service];
  }

  get hasNewTables(): boolean {
    return this.latest.buckets.some((bucket) => !this.original.buckets.includes(bucket));
  }

  async outline(): ReturnType<FollowedStore['outline']> {
    const { buckets, objects } = await listAll(this.client);
    const content = [...objects.values()].map(({ version }) => version).join();
    return { tableCount: buckets.length, layout: buckets.join(), content };
  }

  async snapshot(): Promise<void> {
    this.original = this.latest = await listAll(this.client);
    this.rows.clear();
    this.contents = new Map();
    if (this.whyShared !== null) return;
    for (const path of this.original.objects.keys()) {
      const content = await this.client.get(path);
      if (content) this.contents.set(path, content);
    }
  }

  async diff(): Promise<ChangedRow[]> {
    const now = await listAll(this.client);
    const changes = bucketChanges(this.latest.buckets, now.buckets);
    for (const path of differing(this.latest, now)) {
      const known = this.rows.get(path);
      const before =
        known === undefined
          ? rowOf(this.original.objects.get(path), this.contents.get(path))
          : known;
      const object = now.objects.get(path);
      const isRead = object && object.size <= MOST_BYTES_READ;
      const after = rowOf(object, isRead ? await this.client.get(path) : undefined);
      if (isDeepStrictEqual(before, after)) continue;
      const table = this.original.objects.has(path) ? path : familyIn(path);
      changes.push({
        table,
        thing: 'object',
        isKey: false,
        idField: 'path',
        rowId: path,
        before,
        after,
      });
    }
    for (const { thing, rowId, after } of changes) if (thing) this.rows.set(rowId, after);
    this.latest = now;
    return changes;
  }

  async restore({ keepsNewTables }: { keepsNewTables?: boolean } = {}): ReturnType<
    FollowedStore['restore']
  > {
    if (this.whyShared !== null) throw new Error(`it is left alone, because ${this.whyShared}`);
    const { client, original } = this;
    const now = await listAll(client);
    const paths = differing(original, now);
    const lost = original.buckets.filter((bucket) => !now.buckets.includes(bucket));
    const added = now.buckets.filter(
      (bucket) => !original.buckets.includes(bucket) && !keepsNewTables,
    );
    for (const bucket of lost) await client.put(bucket);
    for (const path of paths) {
      const content = this.contents.get(path);
      await (content ? client.put(path, content) : client.delete(path));
    }
    for (const bucket of added) await client.delete(bucket);

    const undidSomething = paths.length + lost.length + added.length > 0;
    this.latest = undidSomething ? await listAll(client) : now;
    this.original = { buckets: original.buckets, objects: this.latest.objects };
    this.rows.clear();
    return { undidSomething };
  }

  async catchUp(): Promise<void> {
    await this.diff();
  }

  async close(): Promise<void> {
    this.client.close();
  }
}

function differing(earlier: Listing, later: Listing): string[] {
  return [...new Set([...earlier.objects.keys(), ...later.objects.keys()])].filter(
    (path) => earlier.objects.get(path)?.version !== later.objects.get(path)?.version,
  );
}

function rowOf(object?: ListedObject, content?: ObjectContent): RowFields | null {
  if (!object) return null;
  const { path, size } = object;
  const isRead = content && size <= MOST_BYTES_READ;
  return { path, name: posix.basename(path), ...(isRead ? contentOf(content.body) : { size }) };
}

/** A bucket keeps its name, whatever that is like. */
const familyIn = (path: string): string => path.replace(/\/.*/s, familyOf);

function bucketChanges(earlier: string[], later: string[]): ChangedRow[] {
  const rowIn = (buckets: string[], name: string): RowFields | null =>
    buckets.includes(name) ? { name } : null;
  return [...new Set([...earlier, ...later])]
    .filter((name) => earlier.includes(name) !== later.includes(name))
    .map((name) => ({
      table: `bucket ${name}`,
      kind: 'structure',
      isKey: false,
      rowId: name,
      before: rowIn(earlier, name),
      after: rowIn(later, name),
    }));
}

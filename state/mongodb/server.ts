import { type Collection, type Db, MongoClient, MongoServerError } from 'mongodb';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { BATCH_ROWS, CONNECT_LIMIT_MS, HOST_NAME_FILE, LOCK_LIMIT_MS } from '../store';
import type { Membership, Repair, StoredRow, ServerFacts, Store, Table, Witness } from '../store';
import { decode, documentOf, keyOf } from './values';

interface MongodbTable extends Table {
  database: string;
}

const SERVER_DATABASES = ['admin', 'config', 'local'];
const DEFAULTS = { port: 27017, dbPath: '/data/db' };

/** `dbHash` waits for open transactions, and the app's writes then wait behind it. */
const HASH_LIMIT_MS = 500;

export class MongodbServer implements Store<MongodbTable> {
  private wasPrimary = false;

  private constructor(private readonly client: MongoClient) {}

  static async open({ host, port }: Address, credentials: Credentials): Promise<MongodbServer> {
    const { user: username, password, database = 'admin' } = credentials;
    const client = new MongoClient(`mongodb://${host}:${port}`, {
      ...(username && password && { auth: { username, password }, authSource: database }),
      appName: 'heckler',
      directConnection: true,
      maxPoolSize: 1,
      serverMonitoringMode: 'poll',
      serverSelectionTimeoutMS: CONNECT_LIMIT_MS,
    });
    const server = new MongodbServer(client);
    try {
      // Connecting succeeds with no login, even where reading needs one.
      await server.databases();
    } catch (error) {
      await client.close();
      throw error;
    }
    return server;
  }

  async describe(): Promise<ServerFacts> {
    const started = await this.client.db('admin').command({ getCmdLineOpts: 1 }).catch(ifRefused);
    const { net, storage } = started?.parsed ?? {};
    let bytes = 0;
    for (const database of await this.databases()) {
      bytes += Number((await database.stats()).dataSize);
    }
    if (!started) return { port: null, dataPaths: null, bytes };
    return {
      port: net?.port ?? DEFAULTS.port,
      dataPaths: [storage?.dbPath ?? DEFAULTS.dbPath],
      bytes,
    };
  }

  async witness(): Promise<Witness> {
    const { system } = await this.client.db('admin').command({ hostInfo: 1 });
    return { path: HOST_NAME_FILE, text: system.hostname.split(':')[0] };
  }

  async membership(): Promise<Membership | null> {
    const {
      setName,
      hosts = [],
      ismaster,
    } = await this.client.db('admin').command({ isMaster: 1 });
    if (!setName) return null;
    this.wasPrimary ||= ismaster;
    return { group: JSON.stringify([setName, hosts.toSorted()]), isCopy: !ismaster };
  }

  async tables(): Promise<MongodbTable[]> {
    if (this.wasPrimary && (await this.membership())?.isCopy)
      throw new Error('it has stepped down');
    const tables: MongodbTable[] = [];
    for (const db of await this.databases()) {
      const listing = db.listCollections({}, { nameOnly: true, authorizedCollections: true });
      const collections = await listing.toArray();
      const hashed = await db.command({ dbHash: 1, maxTimeMS: HASH_LIMIT_MS }).catch(ifRefused);
      const versions = new Map<string, string>(Object.entries(hashed?.collections ?? {}));
      for (const { name, type } of collections) {
        if (type === 'view' || name.startsWith('system.')) continue;
        const database = db.databaseName;
        const version = versions.get(name) ?? null;
        const id = `${database}.${name}`;
        tables.push({ id, name, database, version, idField: '_id', layout: '', keyOf, decode });
      }
    }
    return tables;
  }

  async *rows(table: MongodbTable): AsyncIterable<StoredRow[]> {
    const options = { raw: true, batchSize: BATCH_ROWS, sort: { _id: 1 } } as const;
    const cursor = this.collection(table).find({}, options);
    try {
      while (await cursor.hasNext()) {
        const documents = cursor.readBufferedDocuments() as unknown as Uint8Array[];
        yield documents.map((bytes) => Buffer.from(bytes).toString('base64'));
      }
    } finally {
      await cursor.close();
    }
  }

  /** A collection that has appeared is emptied and stays, with the indexes that the app gave it. */
  async restore(repairs: Repair<MongodbTable>[]): Promise<void> {
    const limit = { maxTimeMS: 5 * LOCK_LIMIT_MS };
    for (const { table, remove, insert } of repairs) {
      const collection = this.collection(table);
      const ids = remove.map((row) => documentOf(row)._id);
      if (ids.length > 0) await collection.deleteMany({ _id: { $in: ids } }, limit);
      if (insert.length > 0) await collection.insertMany(insert.map(documentOf), limit);
    }
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private collection({ database, name }: MongodbTable): Collection {
    return this.client.db(database).collection(name);
  }

  private async databases(): Promise<Db[]> {
    const { databases } = await this.client.db().admin().listDatabases({ nameOnly: true });
    return databases
      .filter(({ name }) => !SERVER_DATABASES.includes(name))
      .map(({ name }) => this.client.db(name));
  }
}

/** The server answered, but the user lacks the privilege or the time ran out. */
function ifRefused(error: unknown): null {
  if (error instanceof MongoServerError) return null;
  throw error;
}

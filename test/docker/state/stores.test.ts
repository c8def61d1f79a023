import { Redis } from 'ioredis';
import { findStore } from '../../../state';
import { TooManyChanges } from '../../../state/tracking/limits';
import { describeWith } from '../../support/requires';
import { SERVER_START_LIMIT_MS, startServer } from '../../support/servers';
import { PEERS, siteOf, watch } from './peers';

describeWith(['docker'], 'snapshot, diff and restore', () => {
  const servers = {};
  beforeAll(async () => {
    const start = async (kind) => (servers[kind] = await startServer(kind));
    await Promise.all(Object.keys(PEERS).map(start));
  }, SERVER_START_LIMIT_MS);
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

  describe.each(Object.entries(PEERS))('on %s', (kind, peer) => {
    const site = (fields = {}) => siteOf(servers[kind], peer.port, fields);
    let app, store, seeded;
    beforeAll(async () => {
      app = await peer.connect(servers[kind]);
      await app.run(peer.seed);
      seeded = await peer.dump(app);
      store = await watch(site());
    });
    afterEach(() => store.restore());
    afterAll(() => Promise.all([app.end(), store.close()]));

    test('a changed row is given once, as plain JSON', async () => {
      expect(await store.diff()).toEqual([]);
      await app.run(peer.change);
      const [change, ...others] = await store.diff();
      expect(change).toMatchObject({ table: 'users', idField: Object.keys(peer.first)[0] });
      expect(change.before).toEqual(peer.first);
      expect(change.after).not.toEqual(peer.first);
      expect([...others, ...(await store.diff())]).toEqual([]);
    });

    if (kind === 'postgres') {
      test('a changed row says where its foreign keys point', async () => {
        await app.run(`INSERT INTO "odd ""notes""" VALUES (1, 'new')`);
        expect(await store.diff()).toMatchObject([{ references: { user_id: 'users' } }]);
      });
    }

    if (kind === 'mysql') {
      test("two changes that cancel out in the server's own checksum are seen", async () => {
        await app.run(`CREATE TABLE pair (id int PRIMARY KEY, n int NOT NULL);
          INSERT INTO pair VALUES (1102, 0), (2048, 0)`);
        await store.diff();
        const checksum = await app.run('CHECKSUM TABLE pair');
        await app.run('UPDATE pair SET n = 50');
        expect(await app.run('CHECKSUM TABLE pair')).toEqual(checksum);
        expect(await store.diff()).toHaveLength(2);
      });
    }

    test("every value is put back exactly, and the app's connection stays", async () => {
      await app.run(peer.havoc);
      expect(await peer.dump(app)).not.toEqual(seeded);
      await store.restore();
      expect(await peer.dump(app)).toEqual(seeded);
      expect(await store.diff()).toEqual([]);
      if (peer.nextId) expect(await peer.nextId(app)).toBe(2);
    });

    test('too many changes are refused, and the store can be followed again', async () => {
      await app.run(peer.flood);
      await expect(store.diff()).rejects.toThrow(TooManyChanges);
      await app.run(peer.unflood);
      await store.restore();
      expect(await peer.dump(app)).toEqual(seeded);
    });

    test("data that may be somebody's own is read, and never written", async () => {
      const shared = await watch(site({ whyShared: async () => 'it is mine' }));
      await app.run(peer.change);
      const changed = await peer.dump(app);
      expect(await shared.diff()).toHaveLength(1);
      await expect(shared.restore()).rejects.toThrow('left alone, because it is mine');
      expect(await peer.dump(app)).toEqual(changed);
      await shared.close();
    });

    test('a tunnel to a server elsewhere is not taken for a store', async () => {
      const tunnel = await site({ programs: ['socat'] });
      const besideAServer = await site({ port: peer.port + 1 });
      expect(await findStore(tunnel)).toBeNull();
      expect(await findStore(besideAServer)).toBeNull();
    });

    if (!peer.lock) return;

    test('a row that an open transaction holds ends the restoring, and is not waited for', async () => {
      await app.run(peer.change);
      await app.run(peer.lock);
      expect(await store.diff()).toHaveLength(1);
      await expect(store.restore()).rejects.toThrow(/lock/i);
      await app.run('ROLLBACK');
    });

    test('with no login that works, the store is unreadable', async () => {
      const found = await findStore(
        await site({ clientEnvs: [{ DB_USER: 'app', DB_PASS: 'wrong' }] }),
      );
      expect(found).toMatchObject({
        type: 'unreadable',
        reason: expect.stringMatching(/password/i),
      });
    });
  });

  describe('on a Redis with more keys than one step reads', () => {
    let redis, store;
    const scans = async () => /cmdstat_scan:calls=(\d+)/.exec(await redis.info('commandstats'))[1];
    const changedKeys = async () => (await store.diff()).map(({ table }) => table).sort();
    beforeAll(async () => {
      redis = new Redis(servers.redis.url, { retryStrategy: null });
      await redis.eval(`for n = 1, 3000 do redis.call('SET', 'key:' .. n, n) end`, 0);
      store = await watch(siteOf(servers.redis, PEERS.redis.port));
    });
    afterEach(() => store.restore());
    afterAll(() => Promise.all([redis.disconnect(), store.close()]));

    test('only the written keys are read, and all are put back', async () => {
      const before = await scans();
      await redis.multi().set('key:1', 'x').del('key:2').rename('key:3', 'moved').exec();
      expect(await changedKeys()).toEqual(['key:1', 'key:2', 'key:3', 'moved']);
      await redis.multi().set('key:1', 1).set('key:4', 4).expire('key:5', 999).exec();
      expect(await changedKeys()).toEqual(['key:1', 'key:5']);
      await redis.set(Buffer.of(255, 34), 'other');
      expect(await store.diff()).toHaveLength(1);

      await store.restore();
      const values = await redis.mget('key:2', 'key:3', 'moved', Buffer.of(255, 34));
      expect([...values, await redis.ttl('key:5')]).toEqual(['2', '3', null, '', -1]);
      expect(await scans()).toBe(before);
    });

    test.each([
      ['FLUSHDB', () => redis.multi().flushdb().set('key:1', 1).exec()],
      ['SWAPDB', () => redis.multi().select(1).set('key:1', 1).swapdb(0, 1).select(0).exec()],
      [
        "a stream's reader",
        () => redis.xreadgroup('GROUP', 'readers', 'me', 'STREAMS', 'log', '>'),
      ],
      [
        'a write after the log was cut off',
        () => redis.client('KILL', 'TYPE', 'pubsub').then(() => redis.del('key:9')),
      ],
    ])('%s, of which no key is announced, is seen and undone', async (_, change) => {
      const seeded = await PEERS.redis.dump({ run: (work) => work(redis) });
      await change();
      expect(await store.diff()).not.toEqual([]);
      await store.restore();
      expect(await PEERS.redis.dump({ run: (work) => work(redis) })).toEqual(seeded);
    });
  });
});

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
});

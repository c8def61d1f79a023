import { copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { docker, leftovers, projectOf, runJson, uniqueName } from '../../support/compose';
import { repository } from '../../support/heckler';
import { failSecondWrites } from '../../support/ledger';
import { describeWith } from '../../support/requires';

const LEDGER = join(repository, 'test/fixtures/ledger');

/** `app` runs a script, bundled with its drivers, so that no image has to install them. */
function projectWith(script, { services, environment = {}, networks = ['default'], ...rest }) {
  const app = {
    image: 'node:24-slim',
    command: ['node', '/app.js'],
    volumes: ['./app.js:/app.js:ro'],
    ports: ['127.0.0.1::80'],
    environment: { PORT: 80, ...environment },
    networks,
  };
  const outer = rest.outer && { networks: { outer: { name: rest.outer, external: true } } };
  const compose = { services: { app, ...services }, volumes: rest.volumes, ...outer };
  const root = projectOf({ 'compose.yaml': JSON.stringify(compose) });
  const stdin = { contents: script, resolveDir: LEDGER };
  buildSync({ stdin, bundle: true, platform: 'node', outfile: join(root, 'app.js') });
  copyFileSync(join(LEDGER, 'test.js'), join(root, 'test.js'));
  return root;
}

describeWith(['docker'], 'stores on Compose, with no config', () => {
  test.each([
    {
      STORE_URL: 'mongodb://db/app?directConnection=true',
      db: { image: 'mongo:8', command: ['mongod', '--bind_ip_all', '--replSet', 'one'] },
    },
    {
      STORE_URL: 'mysql://root:secret@db/app',
      db: {
        image: 'mysql:8',
        environment: { MYSQL_ROOT_PASSWORD: 'secret', MYSQL_DATABASE: 'app' },
      },
    },
  ])(
    'on $db.image, an error on the second write is half done, and clean inside a transaction',
    async ({ STORE_URL, db }) => {
      const stack = { services: { db }, environment: { STORE_URL } };
      const root = projectWith(`require('./server')`, stack);
      const run = await failSecondWrites(root, ['plain', 'atomic']);
      expect(run).toMatchObject({ harms: ['clean-failure', 'half-done'], basis: 'stores' });
      expect(run.said).not.toMatch(/recreated|not restored|left alone|not read/);
      expect(await leftovers(root)).toEqual([]);
    },
    400_000,
  );

  test("only the private copy is put back: not an outside store, nor anybody's volume", async () => {
    const [outer, outside, external] = ['net', 'outside', 'volume'].map(uniqueName);
    const script = `
      const { Redis } = require('ioredis');
      const stores = ['db', 'shared', '${outside}'].map((host) => new Redis({ host }).on('error', () => {}));
      require('http').createServer(async (request, response) => {
        const visits = await stores[0].incr('visits').catch(() => 0);
        for (const store of stores.slice(1)) await store.sadd('seen', crypto.randomUUID());
        response.writeHead(visits === 1 ? 201 : 500).end();
      }).listen(80);`;
    const redis = (volume) => ({
      image: 'redis:7',
      command: 'redis-server --protected-mode no --dir /data --appendonly yes --appendfsync always',
      volumes: [`${volume}:/data`],
    });
    const root = projectWith(script, {
      services: { db: redis('data'), shared: redis('theirs') },
      volumes: { data: {}, theirs: { name: external, external: true } },
      networks: ['default', 'outer'],
      outer,
    });
    const own = `${basename(root)}_data`;
    const inVolume = (volume, command) =>
      docker(['run', '--rm', '-v', `${volume}:/data`, 'redis:7', 'sh', '-c', command]);
    await docker(['network', 'create', outer]);
    try {
      await docker(['run', '-d', '--name', outside, '--network', outer, 'redis:7']);
      await docker(['volume', 'create', external]);
      await inVolume(own, 'echo mine > /data/note');

      const flags = ['--allow-external-volumes', '--faults', 'error', '--operation', 'INCR*'];
      flags.push('--settle', '100ms', '--no-tls', '--allow-outside', outside);
      const run = await runJson(root, flags, ['node', 'test.js', 'plain']);
      expect(run.error).toBeUndefined();
      const said = run.notices.join('\n');
      expect(said).toContain(
        `shared is not restored between executions, because its data may be on the external volume ${external}.`,
      );
      expect(said).toMatch(/The store at \S+ is outside the stack, so it is left alone/);
      expect(said).not.toMatch(/recreated|db is not restored/);

      expect(await inVolume(own, 'ls -A /data; cat /data/note')).toBe('note\nmine');
      const written = await inVolume(external, 'cat /data/appendonlydir/*.aof');
      const used = await docker(['exec', outside, 'redis-cli', 'info', 'commandstats']);
      const commands = (text) => new Set(text.toLowerCase().match(/sadd|del|multi|eval|flush/g));
      expect([commands(written), commands(used)]).toEqual([new Set(['sadd']), new Set(['sadd'])]);
    } finally {
      await docker(['rm', '-fv', outside]);
      await docker(['network', 'rm', outer]);
      await docker(['volume', 'rm', '-f', own, external]);
    }
  }, 400_000);
});

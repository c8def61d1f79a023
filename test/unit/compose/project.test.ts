import { basename, join, relative, resolve } from 'node:path';
import { findFiles } from '../../../compose/project/files';
import { planMounts } from '../../../compose/project/private-mounts';
import { refuseExternalVolumes } from '../../../compose/project/storage';
import { projectOf } from '../../support/compose';

const found = (root, rest = {}) =>
  findFiles({ root, files: [], profiles: [], envFiles: [], ...rest }).map((file) => basename(file));

describe('finding Compose files', () => {
  test('prefers compose.yaml, adds an override file, and looks in the folders above', () => {
    const root = projectOf({
      'compose.yaml': '',
      'docker-compose.yml': '',
      'docker-compose.override.yml': '',
      'src/a': '',
    });
    expect(found(join(root, 'src'))).toEqual(['compose.yaml', 'docker-compose.override.yml']);
  });

  test('follows COMPOSE_FILE in .env, with a BOM and CRLF, unless files are named', () => {
    const root = projectOf({
      '.env': '\uFEFFCOMPOSE_FILE=a.yml:b.yml\r\n',
      'a.yml': '',
      'b.yml': '',
    });
    expect(found(root)).toEqual(['a.yml', 'b.yml']);
    expect(found(root, { files: ['b.yml'] })).toEqual(['b.yml']);
  });

  test('names a file that is missing', () => {
    expect(() => found(projectOf({ a: '' }), { files: ['gone.yml'] })).toThrow(
      /gone\.yml does not exist/,
    );
  });
});

describe('bind mounts', () => {
  const root = projectOf({
    'plain/a.txt': '',
    'lite/app.sqlite3': '',
    'pg/PG_VERSION': '',
    'redis.conf': '',
  });

  const bind = (source, target = '/app', rest = {}) => ({
    type: 'bind',
    source: resolve(root, source),
    target,
    ...rest,
  });
  const plan = (volumes, { image = 'node', share = [], declared = {} } = {}) =>
    planMounts({ services: { one: { image, volumes } }, volumes: declared }, root, share).private;
  const sources = (...args) => plan(...args).map(({ source }) => relative(root, source));

  test.each([
    ['postgres:15', 'plain', '/anywhere', 'folder', true],
    ['postgres:15', 'not-yet', '/var/lib/postgresql/data', 'absent', true],
    ['my-own-build', 'plain', '/var/lib/mysql', 'folder', true],
    ['my-own-build', 'pg', '/srv', 'folder', true],
    ['node', 'lite', '/app', 'folder', false],
    ['node', 'lite/app.sqlite3', '/app.db', 'file', false],
    ['postgres:15', 'plain', '/docker-entrypoint-initdb.d', 'folder', false],
    ['redis:7', 'redis.conf', '/redis.conf', 'file', false],
  ])(
    "%s with %s at %s gets a private %s; a datastore's: %s",
    (image, source, target, kind, isDatastore) => {
      expect(plan([bind(source, target)], { image })).toMatchObject([{ kind, isDatastore }]);
    },
  );

  test('stay as they are when read-only, or a socket or a device', () => {
    const mounts = [
      bind('plain', '/a', { read_only: true }),
      bind('/var/run/app.sock'),
      bind('/dev/null'),
    ];
    expect(plan(mounts)).toEqual([]);
  });

  test("that overlap share one private version, apart from a datastore's", () => {
    expect(sources([bind('plain'), bind('.'), bind('redis.conf'), bind('pg')])).toEqual(['', 'pg']);
    expect(sources([bind('plain'), bind('.', '/all', { read_only: true })])).toEqual(['']);
  });

  test('are shared by either of their paths, and a database only by its own', () => {
    const mounts = [bind('.'), bind('plain', '/plain'), bind('pg', '/pg')];
    expect(sources(mounts, { share: ['.'] })).toEqual(['pg']);
    expect(sources(mounts, { share: ['/app', './pg/'] })).toEqual([]);
    expect(() => plan([bind('plain')], { share: ['plian'] })).toThrow(
      'plian, which no service mounts',
    );
  });

  test('include a volume that is one in disguise', () => {
    const declared = {
      data: { driver_opts: { type: 'none', o: 'bind', device: join(root, 'pg') } },
    };
    expect(sources([{ type: 'volume', source: 'data', target: '/srv' }], { declared })).toEqual([
      'pg',
    ]);
  });
});

describe('storage outside the project', () => {
  const refusing =
    (volume, service = {}) =>
    () => {
      const volumes = [{ type: 'volume', source: 'data', target: '/data' }];
      const model = {
        services: { db: { volumes, ...service } },
        volumes: { data: { name: 'theirs', ...volume } },
      };
      refuseExternalVolumes(model, ['db']);
    };

  test('needs consent', () => {
    expect(refusing({ external: true })).toThrow('db mounts the external volume theirs');
    expect(refusing({ driver_opts: { type: 'nfs', device: ':/export' } })).toThrow('theirs');
    expect(refusing({}, { volumes_from: ['container:old'] })).toThrow('container:old');
  });

  test('is not an ordinary volume, or one in memory', () => {
    expect(refusing({})).not.toThrow();
    expect(refusing({ driver_opts: { type: 'tmpfs', device: 'tmpfs' } })).not.toThrow();
  });
});

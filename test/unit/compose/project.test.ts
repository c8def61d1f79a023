import { basename, join } from 'node:path';
import { findFiles } from '../../../compose/project/files';
import { findDataCopies, refuseExternalVolumes } from '../../../compose/project/storage';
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

  test.each([
    ['postgres:15', 'plain', '/anywhere', 'folder'],
    ['postgres:15', 'not-yet', '/var/lib/postgresql/data', 'absent'],
    ['my-own-build', 'plain', '/var/lib/mysql', 'folder'],
    ['my-own-build', 'pg', '/srv', 'folder'],
    ['node', 'lite', '/app', 'folder'],
    ['node', 'lite/app.sqlite3', '/app.db', 'file'],
    ['node', 'plain', '/app', undefined],
    ['postgres:15', 'plain', '/docker-entrypoint-initdb.d', undefined],
    ['redis:7', 'redis.conf', '/redis.conf', undefined],
  ])('%s with %s at %s is copied as: %s', (image, source, target, kind) => {
    const volumes = [{ type: 'bind', source: join(root, source), target }];
    expect(findDataCopies({ services: { one: { image, volumes } }, volumes: {} })[0]?.kind).toBe(
      kind,
    );
  });

  test('include a volume that is one in disguise', () => {
    const source = join(root, 'pg');
    const copies = findDataCopies({
      services: { db: { volumes: [{ type: 'volume', source: 'data', target: '/srv' }] } },
      volumes: { data: { driver_opts: { type: 'none', o: 'bind', device: source } } },
    });
    expect(copies).toMatchObject([{ source, kind: 'folder' }]);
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

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unreadProtocolsOf } from '../../../controller/config/format-1';
import { loadConfig } from '../../../controller/config/load';
import { repository, scratch } from '../../support/heckler';

function project(config, ...kinds) {
  const root = scratch();
  writeFileSync(join(root, 'heckler.yaml'), config);
  for (const kind of kinds) {
    const sample = join(repository, 'test/fixtures/format-1/heckler', kind);
    cpSync(sample, join(root, 'heckler', kind), { recursive: true });
  }
  return root;
}

const load = (root, flags = {}) => loadConfig(root, { flags });

test('a project with nothing stored has the newest format, and lacks nothing', () => {
  const { format, features, lacks } = load(project(''));
  expect([format, lacks]).toEqual([2, []]);
  expect(Object.values(features)).not.toContain(false);
});

test.each([['decisions'], ['notes'], ['waivers']])('old %s keep a project in format 1', (kind) => {
  const config = load(project('', kind));
  expect(config).toMatchObject({
    format: 1,
    faults: ['error', 'reset', 'timeout', 'reply-lost'],
    protocols: ['http', 'grpc', 'smtp', 'redis', 'postgres'],
  });
  expect(Object.values(config.features)).not.toContain(true);
});

test('the config can pin format 1, and a key or flag wins over its defaults', () => {
  const config = load(project('format: 1\nfaults: [delay]\n'), { protocols: ['smtp'] });
  expect(config).toMatchObject({ format: 1, faults: ['delay'], protocols: ['smtp'] });
  expect(config.lacks.join()).not.toMatch(/default faults|newer protocols/);
  expect(load(project('format: 1\n')).lacks.join()).toMatch(/default faults/);
});

test('format 1 leaves the newer protocols unread, unless they are named', () => {
  expect(unreadProtocolsOf(1, ['http', 'mysql'])).toEqual(['mongodb', 'amqp']);
  expect(unreadProtocolsOf(2, ['http'])).toEqual([]);
});

test('a config that contradicts the stored files is refused', () => {
  expect(() => load(project('format: 2\n', 'notes'))).toThrow(/holds files of format 1/);
});

test('an old file counts in a subfolder, and with its ending in capitals', () => {
  const root = project('');
  mkdirSync(join(root, 'heckler/decisions/billing'), { recursive: true });
  writeFileSync(join(root, 'heckler/decisions/billing/OLD.YAML'), 'formatVersion: 1\n');
  expect(load(root).format).toBe(1);
});

test('variables and arguments stay as they were typed', () => {
  const config = [
    'test: [check, 007]',
    'local:',
    '  test:',
    '    command: [node, app.js, 1.0]',
    '    port: 80',
    '    env: { VERSION: 1.10, ZIP: 01234, DEBUG: True, EMPTY: , BIG: 12345678901234567890 }',
  ].join('\n');
  expect(load(project(config))).toMatchObject({
    test: ['check', '007'],
    local: {
      test: {
        command: ['node', 'app.js', '1.0'],
        port: 80,
        env: {
          VERSION: '1.10',
          ZIP: '01234',
          DEBUG: 'True',
          EMPTY: '',
          BIG: '12345678901234567890',
        },
      },
    },
  });
});

test('the markers of a merge conflict are named', () => {
  const torn = 'idle: 0s\n<<<<<<< HEAD\ntest: a\n=======\ntest: b\n>>>>>>> other\n';
  expect(() => load(project(torn))).toThrow(/line 2: it holds a merge conflict/);
});

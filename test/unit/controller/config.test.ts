import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toMs } from '../../../controller/config/duration';
import { initialConfig } from '../../../controller/config/init';
import { jsonSchema } from '../../../controller/config/json-schema';
import { loadConfig, projectAbove } from '../../../controller/config/load';
import { configSchema } from '../../../controller/config/schema';
import { repository, scratch } from '../../support/heckler';

const SAMPLE = 'test: |\n  npm test\n  echo done\nfaults: [reset, "error:429"]\nsettle: 1.5s\n';

function load(content, flags = {}) {
  const root = scratch();
  writeFileSync(join(root, 'heckler.yaml'), content);
  return loadConfig(root, { flags });
}

test('flags override the file, which overrides the defaults', () => {
  const config = load(SAMPLE, { faults: ['timeout'] });
  expect(config).toMatchObject({
    faults: ['timeout'],
    holdLimit: '30s',
    testTimeout: '120s',
    maxFaults: 1,
  });
  expect(toMs(config.settle)).toBe(1500);
  expect(load('# only a comment\n').settle).toBe('100ms');
});

test.each([
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${SAMPLE}`],
  ['a key with nothing under it', `${SAMPLE}observations:\n#  Order: {}\n`],
  ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
])('%s makes no difference', (_form, content) => {
  expect(load(content)).toEqual(load(SAMPLE));
});

test.each([
  ['test: x\n\nmax-faults: 2\n', /line 3: unknown key "max-faults"/, /Did you mean "maxFaults"/],
  ['observations:\n  Order:\n    htpp: x\n', /line 3: unknown key "htpp"/, /Did you mean "http"/],
  ['exclude:\n  - to: a\n  - form: b\n', /line 3: unknown key "form"/, /Did you mean "from"/],
  ['test: x\nsettle: 100\n', /line 2: settle: expected a duration with its unit/, /Correct/],
  ['faults:\n  - error\n  - eror\n', /line 3: .*no fault named "eror".*reply-lost/, /Correct/],
  [
    'observations:\n  Order: {sql: select 1}\n',
    /line 2: .*sql and database go together/,
    /Correct/,
  ],
  ['test: x\ntest: y\n', /line 2: .*unique/, /Correct the YAML/],
  ['```yaml\ntest: x\n```\n', /line 1: it holds a Markdown fence/, /Remove the lines/],
  ['test: x\nsettle:\u00a01s\nidle: 1s\n', /line 2: it holds a no-break space/, /Type the spaces/],
  ['- test\n', /the file: expected object/, /Correct/],
])('%j is refused with its line and what to do', (content, message, next) => {
  expect(() => load(content)).toThrow(
    expect.objectContaining({
      code: 'bad-config',
      message: expect.stringMatching(message),
      next: expect.stringMatching(next),
    }),
  );
});

test('a bad flag is named as it was typed', () => {
  expect(() => load('', { holdLimit: 'soon' })).toThrow(/--hold-limit: expected a duration/);
  expect(() => load('', { shard: '4/3' })).toThrow(/--shard: I must not exceed N/);
});

test('init runs a test script in the shell that it names', () => {
  const root = scratch();
  writeFileSync(join(root, 'test.sh'), '#!/usr/bin/env bash\nset -o pipefail\n');
  expect(load(initialConfig(root, { services: [] }, load(''))).test).toBe('bash test.sh');
});

test('a project is noticed from its subfolder, where its config is not read', () => {
  const root = scratch();
  writeFileSync(join(root, 'heckler.yaml'), '');
  expect([root, join(root, 'e2e', 'specs')].map(projectAbove)).toEqual([undefined, root]);
});

test('the published JSON Schema is current: run `npm run schema`', () => {
  expect(JSON.parse(readFileSync(join(repository, 'heckler.schema.json'), 'utf8'))).toEqual(
    jsonSchema(),
  );
});

test('the reference names every option', () => {
  const reference = readFileSync(join(repository, 'docs/reference.md'), 'utf8');
  expect(
    Object.keys(configSchema.shape).filter((key) => !reference.includes(`\`${key}\``)),
  ).toEqual([]);
});

import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AWKWARD } from '../fixtures/suites/visit.cjs';
import { copyProject, heckler } from '../support/heckler';
import { describeWith, python } from '../support/requires';

jest.setTimeout(300_000);

/** Every test of the fixtures sends a word of its own, so a plan shows exactly which tests ran. */
async function split(args, env = {}, project = copyProject('test/fixtures/suites')) {
  const { json, code } = await heckler(project, ['run', '--list', '--json', ...args], { env });
  const words = {};
  for (const { testName = 'unsplit', faults } of json.plans ?? [])
    (words[testName] ??= []).push(faults[0].operation.replace('GET /', ''));
  const lines = (file) => readFileSync(join(project, file), 'utf8').trim().split('\n');
  return { ...json, code, words, lines };
}

const node24 = process.env.HECKLER_TEST_NODE24;
const NODES = [
  ['this Node', {}],
  ...(node24 ? [['Node 24', { PATH: `${dirname(node24)}:${process.env.PATH}` }]] : []),
];

test.each(NODES)('node:test on %s, behind scripts that call scripts', async (_, env) => {
  const { words, notices, lines } = await split(['--', 'npm', 'test'], env);
  expect(words).toEqual({
    'node/other.spec.js > pays': ['other'],
    'node/other.spec.js > pays #2': ['namesake'],
    'node/shop.spec.mjs > pays': ['pays'],
    'pays twice': ['twice'],
    [AWKWARD]: ['awkward'],
    'cards > pays': ['cards'],
    'cash > pays': ['cash'],
    'node/shop.spec.mjs': ['anew', 'needy'],
  });
  expect(notices.slice(0, 3)).toEqual([
    expect.stringMatching(
      /^"needs the one before" and "is named anew .*" cannot pass alone, so they stay with the file node\/shop.spec.mjs/,
    ),
    'The runner skipped 1 test: "skips itself".',
    expect.stringMatching(/^No call was seen in 6 tests/),
  ]);
  expect(new Set(lines('units.log')).size).toBe(2);
  expect(lines('scripts.log').slice(0, 2)).toEqual(['pretest', 'after']);
});

test('Jest, with a filter of files and variables of its own', async () => {
  const { words, notices } = await split(['--', 'npm', 'run', 'jest']);
  expect(words).toEqual({
    'jest/shop.spec.js > pays': ['pays'],
    'jest/more/shop.spec.js > pays': ['other'],
    [`pays ${AWKWARD}`]: ['awkward'],
    'cards > pays': ['cards'],
  });
  expect(notices).toContain('The runner skipped 1 test: "is skipped".');
});

const vitest5 = node24 && process.env.HECKLER_TEST_VITEST5;

test.each(['3', ...(vitest5 ? ['5'] : [])])('Vitest %s, in another folder', async (version) => {
  const project = copyProject('test/fixtures/suites');
  const env = {};
  if (version === '5') {
    for (const name of ['.bin', 'vitest'])
      symlinkSync(join(vitest5, name), join(project, 'node_modules', name));
    env.PATH = `${dirname(node24)}:${process.env.PATH}`;
  }
  expect((await split(['--', 'npm', 'run', '--silent', 'vitest'], env, project)).words).toEqual({
    'shop.spec.mjs > pays': ['pays'],
    'more/shop.spec.mjs > pays': ['other'],
    [`pays ${AWKWARD}`]: ['awkward'],
    'shop.spec.mjs > cards > pays': ['cards'],
    'shop.spec.mjs > cards > pays #2': ['namesake'],
  });
});

test('a test that skips itself is run with its file, or else is a blind spot', async () => {
  const project = copyProject('test/fixtures/suites');
  writeFileSync(
    join(project, 'skips.spec.js'),
    `const { visit } = require('./visit.cjs');
    let isReady = false;
    it('prepares', () => visit('prepares').then(() => (isReady = true)));
    it('follows', function () { return isReady ? visit('follows') : this.skip(); });
    it('needs a port', function () { if (process.env.HECKLER_EXECUTION) this.skip(); });
    it.skip('is off', () => {});`,
  );
  const command = ['npx', 'mocha', '--no-config', 'skips.spec.js'];
  const { json } = await heckler(project, ['run', '--json', '--', ...command]);
  expect(json.executions.slice(1).map(({ faults }) => faults[0].operation)).toContain(
    'GET /follows',
  );
  expect(json.questions.flatMap(({ about }) => about ?? [])).toEqual([
    { type: 'skipped-test', name: 'needs a port' },
  ]);
});

test("a test that the command's own filter leaves out is no blind spot", async () => {
  const project = copyProject('test/fixtures/suites');
  writeFileSync(
    join(project, 'two.spec.js'),
    `const { test } = require('node:test');
    for (const word of ['pays', 'ships']) test(word, () => require('./visit.cjs').visit(word));`,
  );
  const command = ['node', '--test', '--test-name-pattern=pays', 'two.spec.js'];
  const { json } = await heckler(project, ['run', '--json', '--', ...command]);
  expect(json.notices).toContain('The runner skipped 1 test: "ships".');
  expect(json.questions).toMatchObject([{ kind: 'outcome' }]);
});

test('Mocha, with files, a filter and workers in its config', async () => {
  const { words, notices } = await split(['--', 'npm', 'run', 'mocha']);
  expect(words).toEqual({
    pays: ['pays'],
    [AWKWARD]: ['awkward'],
    'shop.spec.mjs > cards > pays': ['cards'],
    'shop.spec.mjs > cards > pays #2': ['namesake'],
    'an order > is placed': ['placed'],
    'other.spec.js': ['shipped'],
    'the whole suite': ['late'],
  });
  expect(notices).toContain('The runner skipped 1 test: "cards > skips itself".');
});

test('a retry that a Mocha test asks for hides no failure', async () => {
  const command = ['npx', 'mocha', '--no-config', 'mocha/retried.js'];
  const project = copyProject('test/fixtures/suites');
  const { json } = await heckler(project, [
    'run',
    '--json',
    '--operation',
    'GET /pays',
    '--',
    ...command,
  ]);
  expect(json.executions.slice(1)).toMatchObject([{ testName: 'pays', test: 'failed' }]);
});

test('Playwright, with a project and tags', async () => {
  // It refuses to run beneath Jest.
  const env = { JEST_WORKER_ID: undefined };
  expect((await split(['--', 'npm', 'run', 'playwright'], env)).words).toEqual({
    'shop.spec.js > pays': ['pays'],
    'more/shop.spec.js > pays': ['other'],
    [`pays ${AWKWARD}`]: ['awkward'],
    'cards > pays': ['cards'],
  });
});

describeWith(['python:pytest', 'python:pytest_cov'], 'pytest', () => {
  const WORDS = {
    'pytest/test_shop.py > test_pays': ['pays'],
    'pytest/test_other.py > test_pays': ['other'],
    "test_pays_with[a.* [b] $HOME 'c' :: and not]": ['awkward'],
    'TestCards::test_pays': ['cards'],
  };

  test('is recognised behind python -m, and held to no threshold of coverage', async () => {
    const pytest = [python, '-m', 'pytest', '--cov=pytest/', '--cov-fail-under=100', 'pytest'];
    const { words } = await split(['--', 'env', 'PYTHONPATH=.', ...pytest]);
    expect(words).toEqual(WORDS);
  });

  test('can be named, where the command hides it', async () => {
    const hidden = [python, '-c', 'import pytest, sys; sys.exit(pytest.main(["pytest"]))'];
    expect((await split(['--split', 'pytest', '--', ...hidden])).words).toEqual(WORDS);
  });
});

test('a script that may need what npm itself sets is run through npm', async () => {
  const { words } = await split(['--', 'npm', 'run', 'named']);
  expect(words).toEqual({
    'node/other.spec.js > pays': ['other'],
    'node/other.spec.js > pays #2': ['namesake'],
  });
});

test('--split none runs the suite as one test', async () => {
  const { words } = await split(['--split', 'none', '--', 'node', '--test', 'node/other.spec.js']);
  expect(words).toEqual({ unsplit: ['namesake', 'other'] });
});

test('a runner that is named, and is not there, is an error', async () => {
  const { code, error } = await split(['--split', 'jest', '--', 'true']);
  expect({ code, error }).toMatchObject({
    code: 2,
    error: { code: 'cannot-list', next: expect.stringContaining('--split none') },
  });
});

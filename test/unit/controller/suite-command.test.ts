import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { unitsOf } from '../../../controller/analysis/suite/units';
import { commandText } from '../../../controller/config/command';
import { findRunners } from '../../../controller/runtime/suite/command/find-runners';
import { TEST_RUNNERS } from '../../../controller/runtime/suite/runners';
import { literalPattern } from '../../../controller/runtime/suite/runners/arguments';
import { commandsIn } from '../../../controller/runtime/suite/runners/shell-words';

const SEEDED = { seed: 7, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom(...`ab '"\\$\`()[]{}.*|&;<>#\n-=é😀`) });

const FILES = {
  'package.json': JSON.stringify({
    scripts: {
      test: 'npm run lint && npm run e2e -- --ci',
      lint: 'eslint .',
      e2e: 'cross-env A=1 jest api',
      both: 'vitest run; playwright test',
      loop: 'npm run loop',
      say: 'jest',
      presay: 'echo "$npm_lifecycle_event"',
    },
  }),
  'web/package.json': JSON.stringify({ scripts: { test: 'vitest' } }),
  'one.mjs': "import test from 'node:test';",
  'plain.mjs': 'await fetch(url);',
};
const find = (script) => findRunners(script, TEST_RUNNERS, async (path) => FILES[path]);

test.each([
  ['npm test', ['jest api --ci']],
  ['CI=1 npm run -s e2e', ['jest api']],
  ['yarn e2e --bail', ['jest api --bail']],
  ['pnpm run both', ['vitest', 'playwright']],
  ['pnpm exec vitest run a', ['vitest a']],
  ['yarn jest', ['jest']],
  ['npx --yes playwright test --project api', ['playwright --project api']],
  ['cd web && npm t', ['vitest']],
  ['npm --prefix web test', ['vitest']],
  ['node --experimental-vm-modules node_modules/jest/bin/jest.js -i', ['jest -i']],
  [
    'node --import tsx --test test/*.ts > out.log 2>&1',
    ['node:test --import tsx --test test/*.ts'],
  ],
  ['node one.mjs', ['node:test one.mjs']],
  [`bash -ec 'poetry run pytest -k "a b"'`, ['pytest -k a b']],
  ['./wait-for db -- .venv/bin/python -m pytest', ['pytest']],
  ['pip install pytest && pytest-3 -x', ['pytest -x']],
  ['node plain.mjs', []],
  ['echo jest', []],
  ['npx playwright install', []],
  ['npm install jest', []],
  ['npm test --workspaces', []],
  ['npm run loop', []],
  ['docker compose exec web pytest', []],
  ['jest "unclosed', []],
])('finds the runners in %s', async (script, expected) => {
  const { calls } = await find(script);
  expect(
    calls.map(({ runner, args }) => [runner.name, ...args.map(({ text }) => text)].join(' ')),
  ).toEqual(expected);
});

test('a rewritten command still does all that is not the runner', async () => {
  const found = await find('echo one; yarn -s say && echo "two  three"');
  const script = found.rewrite(() => `echo "it's replaced"`).replace(/yarn exec /, '');
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
    "one\nsay\nit's replaced\ntwo  three\n",
  );
});

test('reads back any words that were quoted for a shell', () => {
  fc.assert(
    fc.property(fc.array(awkward, { minLength: 1 }), (words) => {
      const read = commandsIn(commandText(words)).map((command) => command.map(({ text }) => text));
      expect(read).toEqual([words]);
    }),
    SEEDED,
  );
});

test('the pattern for a name matches that name and no other', () => {
  fc.assert(
    fc.property(awkward, awkward, (name, other) => {
      const pattern = new RegExp(`^${literalPattern(name)}$`);
      expect([pattern.test(name), pattern.test(other)]).toEqual([true, name === other]);
    }),
    SEEDED,
  );
});

test('no two parts of a suite have the same name, and every test is in one', () => {
  const word = fc.constantFrom('a', 'b', 'a > b', 'a #2', 'the whole suite');
  const listed = fc.record({ file: word, titles: fc.array(word, { minLength: 1, maxLength: 2 }) });
  fc.assert(
    fc.property(fc.array(listed), (tests) => {
      const listing = tests.map((one, at) => ({
        ...one,
        id: `${at}`,
        filter: one.titles.join(' '),
      }));
      const { smallest, whole } = unitsOf([listing], (name) => name);
      const units = new Set([whole, ...smallest, ...smallest.map(({ wider }) => wider)]);
      expect(new Set([...units].map(({ test }) => test.name)).size).toBe(units.size);
      expect(smallest.flatMap(({ test }) => test.selection.tests)).toHaveLength(tests.length);
    }),
    SEEDED,
  );
});

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ingredientsOf } from '../../../controller/analysis/reuse/ingredients';
import { Participants } from '../../../controller/analysis/reuse/participants';
import { requestsIn } from '../../../controller/analysis/reuse/requests';
import { ProjectFiles } from '../../../controller/store/project-files';
import { makeUpOf } from '../../../local/make-up';
import { projectOf } from '../../support/compose';

const SERVICES = {
  shop: { command: 'node index.js', cwd: 'shop' },
  bank: { command: ['node', 'bank.js'] },
};
const FILES = {
  'shop/index.js': "require('./cart');",
  'shop/cart.js': '',
  'bank.js': '',
  'lib/money.js': '',
  'test/buy.test.js': 'fetch(`${url}/shop/bank`);',
  'test/sell.test.js': '',
};

/** The names of the ingredients that differ once a file has been edited. */
function changedBy(file, more = {}, listed = ['test/buy.test.js', 'test/sell.test.js']) {
  const project = projectOf({ ...FILES, ...more });
  const measure = () => {
    const files = new ProjectFiles(project, {}, true);
    const { root } = files;
    const survey = { root, services: makeUpOf(root, SERVICES), areLocal: true, variables: '' };
    const { common, services, testFiles } = ingredientsOf(
      { ...survey, files: files.withoutOutputs([], []).files, testCommand: 'npm test' },
      listed,
    );
    return { common, ...services, ...testFiles };
  };
  const before = measure();
  writeFileSync(join(project, file), '// Edited.', { flag: 'a' });
  const after = measure();
  return Object.keys(after).filter((name) => after[name] !== before[name]);
}

test.each([
  ['shop/cart.js', {}, ['shop']],
  ['bank.js', {}, ['bank']],
  ['test/buy.test.js', {}, ['test/buy.test.js']],
  ['lib/money.js', {}, ['common']],
  ['shop/cart.js', { 'bank.js': "import './shop/cart.js';" }, ['common', 'shop']],
  ['shop/cart.js', { 'test/sell.test.js': "import '@acme/shop';" }, ['common', 'shop']],
  ['bank.js', { 'lib/money.js': "require('../bank');" }, ['common', 'bank']],
  ['test/buy.test.js', { 'test/sell.test.js': "require('./buy.test');" }, ['common']],
])('an edit to %s, given %j, changes %j', (file, more, expected) => {
  expect(changedBy(file, more)).toEqual(expected);
});

test("a service's folder is common if it holds tests, whether or not they could be listed", () => {
  const more = { 'shop/e2e/pay.js': '' };
  expect(changedBy('shop/cart.js', more, ['e2e/pay.js'])).toContain('common');
  expect(changedBy('shop/cart.js', more, [])).toContain('common');
});

test('what is written during a run is its output, unless it is code or git tracks it', () => {
  const root = projectOf({ 'seed.json': '[]', 'app.js': '' });
  execFileSync('sh', ['-c', 'git init --quiet && git add .'], { cwd: root });
  const files = new ProjectFiles(root, {}, true);
  const digestOf = ({ files: all }) => all.get(join(files.root, 'seed.json')).digest;
  const before = digestOf(files.withoutOutputs([], []));
  // A file's time comes from a coarser clock than this process's.
  execFileSync('sh', ['-c', 'sleep 0.1; echo 1 | tee seed.json app.log app.js'], { cwd: root });
  const after = files.withoutOutputs([], []);
  expect([after.outputs, digestOf(after), files.edited]).toEqual([['app.log'], before, 'app.js']);
});

test('a service takes part where it is seen, shares a store, polls, or is never seen', () => {
  const call = (from, to, protocol = 'http') => ({ from, to, protocol });
  const calls = [
    ...[call('shop', 'db', 'postgres'), call('admin', 'db', 'postgres'), call('shop', 'bank')],
    ...[call('desk', 'bank'), call('desk', 'clock')],
  ];
  const participants = new Participants(
    ['shop', 'db', 'admin', 'bank', 'desk', 'clock', 'migrate'],
    [{ calls, sightings: [], blindSpots: [] }],
    { lessons: { lateWork: { idle: [call('clock', 'clock')] } } },
  );
  const always = ['clock', 'migrate'];
  expect(participants.of({ services: ['shop--2', 'bank'] })).toEqual(['shop', 'bank', ...always]);
  expect(participants.of({ services: ['db:5432'] })).toEqual(['shop', 'db', 'admin', ...always]);
  expect(participants.of({})).toHaveLength(7);
});

test.each([
  ['another value', { body: '{"amount":9}' }, []],
  ['another field', { body: '{"amount":5,"key":1}' }, ['kind', 'gist']],
  ['a read of a store', { more: ['postgres', 'SELECT * FROM rates'] }, ['kind']],
  ['a read of a service', { more: ['http', 'GET /rates'] }, ['kind', 'gist']],
])('how a request is handled, given %s', (_, change, expected) => {
  const call = (key, parentKey, protocol, operation, body = '') => ({
    ...{ key, parentKey, protocol, operation, from: 'shop', to: 'other', reply: null },
    ...{ write: body !== '', request: { headers: [], body } },
  });
  const handled = ({ body = '{"amount":5}', more }) =>
    requestsIn(
      [
        call('buy', null, 'http', 'POST /buy'),
        call('pay', 'buy', 'http', 'POST /charges', body),
        ...(more ? [call('more', 'buy', ...more)] : []),
      ],
      [],
    )[0];
  const [before, after] = [handled({}), handled(change)];
  expect(['route', 'kind', 'gist'].filter((by) => before[by] !== after[by])).toEqual(expected);
});

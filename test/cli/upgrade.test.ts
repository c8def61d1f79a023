// The samples were written by the releases themselves, about the kiosk.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, repository } from '../support/heckler';
import { executionOf, kiosk, verdictsOf } from '../support/kiosk';

const FAULTS = ['--faults', 'error,reply-lost'];
const ALLOWED = 'heckler/decisions/phone-post-texts-52efa46a27.yaml';

function withSample(format) {
  const app = kiosk();
  cpSync(join(repository, `test/fixtures/format-${format}`), app.root, { recursive: true });
  renameSync(join(app.root, 'private'), join(app.root, '.heckler'));
  return { ...app, read: (path) => readFileSync(join(app.root, path), 'utf8') };
}

function edit(app, path, change) {
  writeFileSync(join(app.root, path), change(app.read(path)));
}

const decisionsOf = async (app) => (await app.json('summary', ['--no-suite'])).decisions;

test.each([1, 2])('an upgrade from format %i keeps what each decision says', async (format) => {
  const app = withSample(format);
  const files = readdirSync(join(app.root, 'heckler'), { recursive: true })
    .filter((path) => path.endsWith('.yaml'))
    .map((path) => join('heckler', path));
  for (const file of files) edit(app, file, (text) => `${text}# A remark.\n`);
  const before = await decisionsOf(app);
  expect(before.map(({ by, reason }) => `${by}: ${reason}`)).toEqual(
    Array(2).fill('example: A scripted example.'),
  );

  expect(await app.json('upgrade')).toMatchObject({ code: 0, upgraded: true });
  for (const file of files) expect(app.read(file)).toMatch(/^formatVersion: 3$[^]*# A remark/m);
  expect(await decisionsOf(app)).toEqual(before);
  expect(await app.json('upgrade')).toMatchObject({ code: 0, upgraded: false });
});

test('`format: 1` is refused with the step that mends it', async () => {
  const app = withSample(1);
  const config = app.read('heckler.yaml');
  edit(app, 'heckler.yaml', (text) => `format: 1 # old\n${text}`);
  expect((await app.json('run')).error.message).toMatch(/line 1: format: .*`heckler upgrade`/);
  expect((await heckler(app.root, ['upgrade', '--mode', 'local'])).code).toBe(0);
  expect(app.read('heckler.yaml')).toBe(config);
});

test('decisions of format 2 cover the same outcomes, before and after an upgrade', async () => {
  const app = withSample(2);
  const expected = { 'bank error': 'allowed', 'phone error': 'forbidden' };
  const replay = async () => verdictsOf(await app.json('run', ['--faults', 'error']));
  expect(await replay()).toMatchObject(expected);
  await app.json('upgrade');
  expect(await replay()).toMatchObject(expected);
});

describe('a decision of format 1', () => {
  test('that forbids holds, though a policy allows its harm', async () => {
    const app = withSample(1);
    edit(app, ALLOWED, (text) => text.replace('answer: allow', 'answer: forbid'));
    await app.json('decide', ['--harm', 'silent-loss', 'allow', '--reason', 'Any']);
    expect(verdictsOf(await app.json('run', FAULTS))['phone error']).toBe('forbidden');
  });

  test('that allows covers what it showed, and is asked again where more is found', async () => {
    const app = withSample(1);
    expect(verdictsOf(await app.json('run', FAULTS))['phone error']).toBe('allowed');

    edit(app, ALLOWED, (text) => text.replace(/^ {4}Charge:\n/m, '$&      - amount: 5\n'));
    const run = await app.json('run', FAULTS);
    const { verdict, question } = executionOf(run, 'phone error');
    expect(verdict).toBe('question');
    expect(run.questions.find(({ id }) => id === question).earlier).toMatchObject([
      { id: '52efa46a27', answer: 'allow', by: 'example', reason: 'A scripted example.' },
    ]);
    const { stdout } = await heckler(app.root, ['questions']);
    expect(stdout).toMatch(/was +allowed by example \(52efa46a27\)/);
  });

  test('can be changed without an upgrade', async () => {
    const app = withSample(1);
    await app.json('decide', ['52efa46a27', 'forbid', '--reason', 'On reflection']);
    expect(app.read(ALLOWED)).toMatch(/answer: forbid\nreason: On reflection[^]*service: phone/);
  });
});

test('a question of a run of format 1 is answered only after a new run', async () => {
  const app = withSample(1);
  const [{ id }] = (await app.json('questions')).questions;
  expect((await app.json('decide', [id, 'forbid', '--reason', 'No'])).error.code).toBe('old-run');
});

test('an upgrade to format 2 that was killed among its writes is finished', async () => {
  const app = withSample(1);
  const journal = join(app.root, 'heckler/upgrading.json');
  writeFileSync(journal, JSON.stringify({ formatVersion: 2, changes: { [ALLOWED]: null } }));
  expect((await app.json('run')).error.code).toBe('unfinished-upgrade');
  expect((await app.json('upgrade')).code).toBe(0);
  expect([journal, join(app.root, ALLOWED)].filter(existsSync)).toEqual([]);
});

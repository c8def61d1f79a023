// Heckler itself wrote test/fixtures/format-*. Never regenerate them: users have such files.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { heckler, repository, scratch } from '../support/heckler';
import { kiosk } from '../support/kiosk';

function sample(format = 1) {
  const root = scratch();
  cpSync(join(repository, `test/fixtures/format-${format}`), root, { recursive: true });
  // Under its real name, git would ignore it.
  renameSync(join(root, 'private'), join(root, '.heckler'));
  return root;
}

const filesOf = (root) =>
  Object.fromEntries(
    ['heckler', '.heckler']
      .filter((folder) => existsSync(join(root, folder)))
      .flatMap((folder) =>
        readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)),
      )
      .filter((path) => /\.(yaml|jsonl?)$/.test(path))
      .map((path) => [path, readFileSync(join(root, path), 'utf8')]),
  );

const SUMMARY = ['summary', '--no-suite'];
const FAILED = 'e7f3eccc75';

test('files of format version 1 are read, with their outcomes migrated', async () => {
  const root = sample();
  const [questions, summary, shown, verified] = await Promise.all(
    [['questions', '--json'], SUMMARY, ['show', FAILED], ['verify']].map((args) =>
      heckler(root, args),
    ),
  );
  expect(questions.json).toMatchObject({
    status: 'failed',
    // The second was decided, but its case is retired.
    questions: [{ harm: 'half-done', executions: [FAILED] }, { harm: 'clean-failure' }],
    controls: { survived: 0, waived: 3 },
  });
  expect(questions.json.headline).toContain('1 had an allowed outcome');
  expect(summary.stdout).toContain('A scripted example');
  expect(shown.stdout).toContain('POST /charges');
  expect(verified.code).toBe(0);
});

test('files of format version 2 are read, and judged as they were', async () => {
  const root = sample(2);
  const [questions, summary, shown, verified] = await Promise.all(
    [['questions', '--json'], SUMMARY, ['show', FAILED], ['verify']].map((args) =>
      heckler(root, args),
    ),
  );
  expect(questions.json.questions).toMatchObject([
    { id: '6dbcfd889b', harm: 'half-done', executions: [FAILED] },
  ]);
  expect(questions.json.headline).toMatch(/1 had a forbidden outcome.*1 had an allowed outcome/);
  expect(summary.stdout).toContain('sell one item');
  expect(shown.stdout).toContain('POST /charges');
  expect(verified.code).toBe(0);
});

test.each([1, 2])('an undecided failure of format version %i is still retained', async (format) => {
  expect((await heckler(sample(format), ['retire', FAILED, '--reason', 'An example'])).code).toBe(
    0,
  );
});

describe.each([
  ['decision', /^heckler\/decisions/, ['run', '--', 'true']],
  ['waiver', /^heckler\/waivers/, ['questions']],
  ['note', /^heckler\/notes/, SUMMARY],
  ['retained failure', /^\.heckler\/cases/, ['replay']],
  ["run's header", /run\.json$/, ['run', '--', 'true']],
  ["run's journal", /executions\.jsonl$/, ['questions']],
  ["execution's evidence", new RegExp(`evidence/${FAILED}`), ['show', FAILED]],
])('a stored %s', (_kind, pattern, [command, ...args]) => {
  test.each([
    ['damaged-file', (text) => `{"${text}`],
    ['newer-file', (text) => text.replace(/(formatVersion"?: ?)1/, (_, key) => `${key}99`)],
  ])('is named as a %s, and nothing is touched', async (error, spoil) => {
    const root = sample();
    const [path, text] = Object.entries(filesOf(root)).find(([path]) => pattern.test(path));
    writeFileSync(join(root, path), spoil(text));
    const before = filesOf(root);
    const { code, json } = await heckler(root, [command, '--json', ...args]);
    expect(json.error).toMatchObject({
      code: error,
      message: expect.stringContaining(basename(path)),
    });
    expect(code).toBe(2);
    expect(filesOf(root)).toEqual(before);
  });
});

test('a journal whose last line was cut short loses only that execution', async () => {
  const app = kiosk();
  await app.json('run', ['--faults', 'error,reply-lost']);
  const { root } = app;
  const [path, text] = Object.entries(filesOf(root)).find(([path]) =>
    /runs\/.*\.jsonl$/.test(path),
  );
  writeFileSync(join(root, path), text.slice(0, -100));
  const { json } = await heckler(root, ['questions', '--json']);
  expect(json.headline).toMatch(/^Of 3 faulted executions.* 1 plan pending/);
});

import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, startHeckler, until } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT, verdictsOf } from '../support/kiosk';

const FAULTS = ['--faults', 'error,reply-lost'];
const UPGRADE = ['upgrade', '--mode', 'local'];
const REPAIRED = [CHARGE, { ...TEXT, tries: 2 }];

const filesOf = (root) =>
  Object.fromEntries(
    readdirSync(join(root, 'heckler'), { recursive: true })
      .filter((path) => path.includes('.'))
      .map((path) => [path, readFileSync(join(root, 'heckler', path), 'utf8')]),
  );

function copyOf(original) {
  const app = kiosk();
  for (const path of ['heckler', '.heckler', 'heckler.yaml', 'steps.json'])
    cpSync(join(original.root, path), join(app.root, path), { recursive: true });
  return app;
}

const decide = async (app, run, plan, answer, ...more) => {
  const signed = ['--reason', `Why ${plan}`, '--by', `author of ${plan}`];
  const { decision } = await app.json('decide', [
    executionOf(run, plan).question,
    answer,
    ...signed,
    ...more,
  ]);
  return decision;
};

describe('a project of format 1', () => {
  let old, app, decisions, upgraded;

  beforeAll(async () => {
    old = kiosk();
    old.configure({ format: 1 });
    const run = await old.json('run', ['--faults', 'error,reset,reply-lost']);
    decisions = {
      clean: await decide(old, run, 'bank error', 'allow'),
      charged: await decide(old, run, 'bank reply-lost', 'forbid'),
      repaired: await decide(old, run, 'phone error', 'forbid', '--only', 'error'),
      outlived: await decide(old, run, 'phone reset', 'allow'),
    };
    await old.json('retire', [executionOf(run, 'bank reset').id, '--reason', 'Why retired']);
    await old.json('widen', [decisions.clean.id, '--service', 'bank', '--reason', 'Why widened']);
    await old.json('note', ['request', 'Sell snacks']);
    writeFileSync(join(old.root, decisions.clean.file), '# A remark.\n', { flag: 'a' });
    old.steps(REPAIRED);

    app = copyOf(old);
    upgraded = (await heckler(app.root, [...UPGRADE, '--json'])).json;
  });

  test('keeps every id, reason, author and comment, and lists what no longer holds', () => {
    const entry = ({ id }) => upgraded.decisions.find((decision) => decision.id === id);
    expect(entry(decisions.clean)).toMatchObject({ became: [decisions.clean.id], lapsed: [] });
    expect(entry(decisions.charged)).toMatchObject({ sketched: false });
    expect(entry(decisions.repaired)).toMatchObject({ sketched: true });
    const { became, lapsed, keptIn } = entry(decisions.outlived);
    expect([became, lapsed]).toMatchObject([[], [{ lapse: 'no-longer-occurs' }]]);

    const read = (root, file) => readFileSync(join(root, file), 'utf8');
    expect(read(app.root, keptIn)).toBe(read(old.root, decisions.outlived.file));
    expect(read(app.root, decisions.clean.file)).toMatch(/Why widened.*Why retired.*# A remark/s);
    for (const { file, reason, by, at } of [decisions.clean, decisions.charged, decisions.repaired])
      expect(read(app.root, file)).toContain(`reason: ${reason}\nby: ${by}\nat: ${at}`);
    expect(read(app.root, 'heckler.yaml')).toBe(
      read(old.root, 'heckler.yaml').replace('format: 1\n', ''),
    );
  });

  test('has the same verdicts afterwards, and a relapse is still forbidden', async () => {
    const summary = await app.json('summary');
    expect(summary).toMatchObject({ request: ['Sell snacks'], openQuestions: [] });

    const relapsed = copyOf(app);
    relapsed.steps([CHARGE, TEXT]);
    const run = await relapsed.json('run', FAULTS);
    expect(verdictsOf(run)).toEqual({
      'bank error': 'allowed',
      'bank reply-lost': 'forbidden',
      'phone error': 'forbidden',
      'phone reply-lost': 'recovered',
    });
    expect(executionOf(run, 'phone error').harm).toBe('silent-loss');
    expect(run.notices.join()).not.toMatch(/format 1|Not read/);
  });

  test('needs no second upgrade, until a branch brings an old file', async () => {
    const merged = copyOf(app);
    expect((await heckler(merged.root, UPGRADE)).stdout).toContain('newest format already');
    const { file } = decisions.outlived;
    cpSync(join(old.root, file), join(merged.root, file));
    expect((await merged.json('run')).error).toMatchObject({ code: 'mixed-formats' });
  });

  test('is as it was when the upgrade is killed in its replays', async () => {
    const killed = copyOf(old);
    const { child, output, done } = startHeckler(killed.root, UPGRADE);
    await until(() => /format 2\.[^]*\[1\//.test(output.stderr));
    child.kill('SIGKILL');
    await done;
    expect(filesOf(killed.root)).toEqual(filesOf(old.root));
    expect(await killed.json('questions')).toEqual(await old.json('questions'));
  });

  test('is finished by the next upgrade when that is killed among its writes', async () => {
    const torn = copyOf(old);
    const changes = Object.fromEntries([
      ...Object.keys(filesOf(old.root)).map((path) => [join('heckler', path), null]),
      ...Object.entries(filesOf(app.root)).map(([path, text]) => [join('heckler', path), text]),
    ]);
    const journal = join(torn.root, 'heckler/upgrading.json');
    writeFileSync(journal, JSON.stringify({ formatVersion: 2, changes }));
    writeFileSync(join(torn.root, decisions.clean.file), changes[decisions.clean.file]);

    expect((await torn.json('run')).error.code).toBe('unfinished-upgrade');
    expect((await heckler(torn.root, UPGRADE)).code).toBe(0);
    expect(existsSync(journal)).toBe(false);
    expect(filesOf(torn.root)).toEqual(filesOf(app.root));
  });
});

test('an allowance is not carried over to a harm that it never showed, and a failure stays', async () => {
  const app = kiosk();
  const observations = { Text: { command: 'curl -sS "$HECKLER_URL_PHONE"' } };
  app.configure({ format: 1, observations, faults: ['error', 'reply-lost'], services: ['bank'] });
  const run = await app.json('run', ['--', 'sh', 'buy.sh', '--fail']);
  expect(run.questions).toHaveLength(1);
  await decide(app, run, 'bank reply-lost', 'allow', '--only', 'reply-lost');

  const { stdout } = await heckler(app.root, UPGRADE);
  expect(stdout).toMatch(/Why bank reply-lost\n.*\[reply-lost\]: .* harm that was not shown/);
  const { questions } = await app.json('questions');
  expect(questions.map(({ harm }) => harm)).toEqual(['half-done', 'clean-failure']);
  expect(verdictsOf(await app.json('replay'))).toMatchObject({ 'bank error': 'failed' });
});

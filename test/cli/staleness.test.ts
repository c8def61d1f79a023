import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT, verdictsOf } from '../support/kiosk';

const FAILING = ['--', 'sh', 'buy.sh', '--fail'];
const forbid = (app, run, plan) =>
  app.json('decide', [executionOf(run, plan).question, 'forbid', '--reason', 'A scripted answer']);

test('a second test does not clear the failure of the first', async () => {
  const app = kiosk();
  app.configure({ services: ['bank'] });
  await app.json('run', FAILING);
  const second = await app.json('run');
  expect(verdictsOf(second)).toEqual({ 'bank error': 'question' });
  expect(second.notices.join()).toContain('Another test has 1 undecided failure');
  expect(await app.json('replay')).toMatchObject({
    code: 1,
    provenance: { testCommand: 'sh buy.sh --fail' },
  });
});

test('a decision outlives the command that it was recorded with', async () => {
  const app = kiosk();
  app.configure({ services: ['phone'] });
  writeFileSync(join(app.root, 'old.sh'), 'sh buy.sh');
  await forbid(app, await app.json('run', ['--', 'sh', 'old.sh']), 'phone error');
  writeFileSync(join(app.root, 'old.sh'), 'exit 1');
  await app.json('run');
  expect(verdictsOf(await app.json('replay'))).toEqual({ 'phone error': 'forbidden' });
});

test('a narrowed run replays only its own cases, and no number of runs hides the full search', async () => {
  const app = kiosk();
  const full = await app.json('run');
  await forbid(app, full, 'phone error');
  const narrowed = await app.json('run', ['--service', 'bank,bnak', '--faults', 'reset']);
  expect(verdictsOf(narrowed)).toEqual({ 'bank reset': 'question' });
  expect(narrowed.notices).toEqual(
    expect.arrayContaining([
      expect.stringContaining('leaves out 1 retained case'),
      expect.stringMatching(/"bnak" matches no call.*nearest is "bank"/),
    ]),
  );

  await app.json('replay', [executionOf(narrowed, 'bank reset').id]);
  const runs = join(app.root, '.heckler/runs');
  const last = readdirSync(runs).sort().at(-1);
  for (let copy = 0; copy < 20; copy++)
    cpSync(join(runs, last), join(runs, `${last}-${copy}`), { recursive: true });
  await app.json('replay', [executionOf(full, 'bank error').id]);
  expect(readdirSync(runs)).toHaveLength(20);
  expect(await app.json('summary')).toMatchObject({ run: full.run, status: 'failed' });
  expect((await app.json('questions')).questions).toMatchObject([{ kinds: ['error', 'reset'] }]);
});

test('a stopped run is not resumed after a change to a folder or a variable of the stack', async () => {
  const app = kiosk();
  const elsewhere = join(app.root, '../keeper');
  mkdirSync(elsewhere);
  cpSync(join(app.root, 'keeper.js'), join(elsewhere, 'keeper.js'));
  const keeper = { command: ['node', 'keeper.js'], port: 80, cwd: '../keeper' };
  const env = { BANK: 'http://${bank}', PHONE: 'http://${phone}' };
  const front = { command: ['node', 'kiosk.js'], port: 80, env };
  app.configure({ local: { kiosk: front, bank: keeper, phone: keeper } });
  const isResumed = async (env) => {
    const { notices } = await app.json('run', ['--max-executions', '1'], { env });
    return notices.join().includes('Resumed');
  };

  await isResumed();
  expect(await isResumed({ SHLVL: '7' })).toBe(true);
  expect(await isResumed({ RETRIES: '2' })).toBe(false);
  writeFileSync(join(elsewhere, 'settings.json'), '{}');
  expect(await isResumed({ RETRIES: '2' })).toBe(false);
});

test("merge takes shards that differ only in each other's output, and no stale one", async () => {
  const app = kiosk();
  const shard = (share, out) =>
    app.json('run', ['--shard', share, '--out', out, '--junit', `${out}.xml`]);
  await shard('1/2', 'one');
  await shard('2/2', 'two');
  expect(await app.json('merge', ['one', 'two'])).toMatchObject({ code: 3, pending: 0 });

  app.steps([CHARGE, { ...TEXT, tries: 2 }]);
  expect((await app.json('merge', ['one', 'two'])).error.message).toContain(
    'than this folder holds',
  );
  await shard('2/2', 'two');
  expect((await app.json('merge', ['one', 'two'])).error.message).toContain('on different code');
});

test('what matches nothing or is not read is named', async () => {
  const app = kiosk();
  app.configure({
    operations: ['POST /charges', 'POST /text'],
    include: [{ to: 'bank' }, { to: 'bank', operation: 'POST /charge' }],
    exclude: [{ from: 'kisok' }],
  });
  mkdirSync(join(app.root, 'heckler/decision'), { recursive: true });
  writeFileSync(join(app.root, 'heckler/decision/misplaced.yaml'), '');
  const { notices } = await app.json('run', ['--max-executions', '1']);
  expect(notices.filter((notice) => /nearest|Not read/.test(notice))).toEqual([
    expect.stringMatching(/`operations`, "POST \/text" .* "POST \/texts"/),
    expect.stringMatching(/`include`, operation: "POST \/charge" .* "POST \/charges"/),
    expect.stringMatching(/`exclude`, from: "kisok" .* "kiosk"/),
    expect.stringContaining('heckler/decision/misplaced.yaml'),
  ]);
  const { stderr } = await heckler(app.root, ['run', '--mode', 'local', '--service', 'bnak']);
  expect(stderr).toContain('The nearest is "bank"');
});

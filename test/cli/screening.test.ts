import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler, scratch } from '../support/heckler';

jest.setTimeout(300_000);

async function run(env = {}, flags = []) {
  const root = copyProject('test/fixtures/screened');
  const LOGINS = join(scratch(), 'logins.log');
  const { json, stderr } = await heckler(root, ['run', '--json', ...flags], {
    env: { ...env, LOGINS },
  });
  const faulted = json.executions.slice(1);
  const screened = faulted.filter(({ test }) => test === 'not-run');
  const testRuns = readFileSync(join(root, 'runs.log'), 'utf8').length;
  const logins = readFileSync(LOGINS, 'utf8').length;
  return { ...json, root, stderr, faulted, screened, testRuns, logins };
}

describe('a slow test that logs in, reads a form and makes an address', () => {
  let result;
  beforeAll(async () => void (result = await run()));

  test('runs for fewer plans than there are', () => {
    expect(result.faulted).toHaveLength(18);
    expect(result.screened.length).toBeGreaterThanOrEqual(9);
    expect(result.testRuns).toBeLessThan(18);
  });

  test('stands in for each screened plan, with the same outcome', () => {
    for (const { standIn, outcome, verdict } of result.screened) {
      const real = result.faulted.find(({ id }) => id === standIn);
      expect(real).toMatchObject({ test: 'failed', harm: 'clean-failure', outcome, verdict });
    }
  });

  test('runs itself for the plan that does harm', () => {
    const { harm, test } = result.faulted.find(({ faults }) => /labels/.test(faults[0].operation));
    expect([harm === 'clean-failure', test]).toEqual([false, 'failed']);
  });

  test('is replayed from its start each time, since a failed order uses up its token', () => {
    expect(result.logins).toBeGreaterThanOrEqual(result.testRuns + result.screened.length + 3);
  });

  test('is resumed at its order if that can be sent again, with the same outcomes', async () => {
    const resumed = await run({ REUSES_TOKENS: '1' });
    expect(resumed.screened.length).toBeGreaterThanOrEqual(9);
    expect(resumed.logins).toBeLessThan(resumed.testRuns + resumed.screened.length + 3);
    const outcomesOf = ({ faulted }) => faulted.map(({ id, outcome }) => [id, outcome]);
    expect(outcomesOf(resumed)).toEqual(outcomesOf(result));
  });

  test('has the same harms with a second stack, on which its recorded order is refused', async () => {
    const two = await run({ HAS_DESK: '1' }, ['--workers', '2']);
    expect(two.stderr).not.toContain('one worker fewer');
    const harmsOf = ({ faulted }) => Object.fromEntries(faulted.map(({ id, harm }) => [id, harm]));
    expect(harmsOf(two)).toEqual(harmsOf(result));
    expect(two.faulted.every(({ faults }) => faults[0].fired)).toBe(true);
  });

  test('leaves its password and its cookies in no file', () => {
    const folder = join(result.root, '.heckler');
    const texts = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
    expect(texts.length).toBeGreaterThan(18);
    expect(texts.join()).not.toMatch(/custard|visit-\w{8}/);
  });
});

test('a test that fails where its replay did not runs for every plan after all', async () => {
  const { faulted, screened, notices, stderr } = await run({ SHRUGS: '1' });
  expect(stderr).toContain('Screening the plans');
  expect(notices.join()).toContain('stopped screening the test');
  expect(screened).toEqual([]);
  expect(faulted.filter(({ verdict }) => verdict === 'failed')).toHaveLength(16);
});

test('a plan that ends in two ways, whoever sends its requests, does not end screening', async () => {
  const { faulted, screened, notices } = await run({ WAVERS: '1' });
  // Only the sample meets a shelf's failure twice, first by replay and then by the test.
  expect(faulted.map(({ verdict }) => verdict)).toContain('recovered');
  expect(notices.join()).not.toContain('stopped screening');
  expect(screened.length).toBeGreaterThanOrEqual(9);
});

test('harm that a replay showed, and that the test escaped by luck, is found', async () => {
  const { faulted } = await run({ WAVERS: '1,4' });
  expect(faulted.map(({ verdict }) => verdict)).not.toContain('recovered');
  expect(faulted.filter(({ flaky }) => flaky)).not.toEqual([]);
});

test.each([
  ['asks for its faults', { ASKS: '1' }, []],
  ['is run with --no-screen', {}, ['--no-screen']],
])('a test that %s is never replayed', async (_what, env, flags) => {
  const { stderr, faulted, screened } = await run(env, ['--max-executions', '5', ...flags]);
  expect(stderr).not.toContain('Screening');
  expect([faulted.length, screened.length]).toEqual([4, 0]);
});

test('a large suite has its first finding before its other tests have run, and has it once', async () => {
  const root = copyProject('test/fixtures/screened');
  const flags = ['--operation', 'GET /labels', '--', 'node', '--test', 'orders.spec.js'];
  const env = { LOGINS: join(scratch(), 'logins.log') };
  const { json, stderr } = await heckler(root, ['run', '--json', ...flags], { env });
  const [[, id], ...more] = stderr.matchAll(/^Found: .*\(heckler show (\w+)\)$/gm);
  expect(more).toEqual([]);
  expect(stderr.indexOf('Found:')).toBeLessThan(stderr.indexOf('Healthy run 1 of "order 9"'));
  expect(json.executions.find((it) => it.id === id)).toMatchObject({ harm: 'half-done' });
  expect(json).toMatchObject({ state: 'finished', pending: 0 });
});

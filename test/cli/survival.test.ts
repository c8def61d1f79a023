import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS } from '../../controller/runtime/sidecars/sidecars';
import { booth, gate, holdAt, ONE_PLAN, pidOf, VERDICTS, verdictsOf } from '../support/booth';
import { heckler, startHeckler, until } from '../support/heckler';
import { describeWith } from '../support/requires';
import { PROC, processesIn } from '../support/strays';

const RUN = ['run', '--json'];
const decide = (root, question, answer) =>
  heckler(root, ['decide', question, answer, '--reason', 'a scripted example', '--json']);
const refusedCharge = ({ questions }) => questions.find(({ harm }) => harm === 'clean-failure').id;

/**
 * Runs one plan, which would recover, and does harm in the runs of the test that `hits` picks.
 * Two healthy runs come before its tries, and the check of healing after them.
 */
async function harmed(moment, hits, harm, flags = []) {
  const root = booth();
  const counted = await gate({ [moment]: (visit) => hits(visit.run) && harm(visit) });
  const { code, json } = await heckler(root, [...RUN, ...ONE_PLAN, ...flags], counted);
  await until(() => processesIn(root).length === 0);
  return { code, tries: counted.runs - 3, ...json.executions[1] };
}
const firstTry = (run) => run === 3;
const bothTries = (run) => run === 3 || run === 4;

const signalTest =
  (signal) =>
  ({ pid }) =>
    process.kill(Number(pid), signal);

async function killShop({ shop }) {
  const pid = await pidOf(shop);
  process.kill(pid, 'SIGKILL');
  await until(() => !existsSync(`/proc/${pid}`));
}

describeWith(['curl', PROC], 'an execution', () => {
  const IMPATIENT = ['--test-timeout', '10s'];

  // After a fault that did not fire come a healthy run and another try.
  test.concurrent('whose test stalls is inconclusive', async () => {
    expect(
      await harmed('before', (run) => run === 3 || run === 5, signalTest('SIGSTOP'), IMPATIENT),
    ).toMatchObject({
      code: 4,
      verdict: 'inconclusive',
      test: 'timed-out',
    });
  });

  test.concurrent('whose service stalls is run again, on a restarted stack', async () => {
    const stall = async ({ shop }) => process.kill(await pidOf(shop), 'SIGSTOP');
    expect(
      await harmed('before', firstTry, stall, [...IMPATIENT, '--hold-limit', '1s']),
    ).toMatchObject({
      code: 0,
      verdict: 'recovered',
    });
  });

  test.concurrent('whose test is killed is run again', async () => {
    expect(await harmed('after', firstTry, signalTest('SIGKILL'))).toMatchObject({
      code: 0,
      verdict: 'recovered',
      tries: 2,
    });
  });

  test.concurrent('whose test is killed twice is inconclusive', async () => {
    expect(await harmed('after', bothTries, signalTest('SIGKILL'))).toMatchObject({
      code: 4,
      verdict: 'inconclusive',
      reasons: ['The test was killed by SIGKILL.'],
    });
  });

  test.concurrent('whose service is killed is run again, with the service back', async () => {
    expect(await harmed('after', firstTry, killShop)).toMatchObject({
      code: 0,
      verdict: 'recovered',
      tries: 2,
    });
  });

  test.concurrent(
    'whose service is killed twice is a question, though its test passes',
    async () => {
      expect(await harmed('after', bothTries, killShop)).toMatchObject({
        code: 3,
        verdict: 'question',
        test: 'passed',
        harm: 'crash',
      });
    },
  );
});

describeWith(['curl', PROC], 'a controller', () => {
  test.each(['SIGKILL', 'SIGINT'])(
    'that gets %s leaves no process, and resumes with its executions and decisions',
    async (signal) => {
      // Run 6 is the fourth plan's.
      const [root, held] = [booth(), await holdAt(6)];
      const { child, done } = startHeckler(root, RUN, held);
      await held.reached;
      const { json } = await heckler(root, ['questions', '--json']);
      expect((await decide(root, refusedCharge(json), 'allow')).code).toBe(0);
      child.kill(signal);
      expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
      await until(() => processesIn(root).length === 0);
      expect((await heckler(root, ['questions', '--json'])).json.headline).toContain(
        '3 plans pending',
      );

      // Another gate would be another environment, in which nothing is resumed.
      held.open();
      held.runs = 0;
      const resumed = await heckler(root, RUN, held);
      expect(verdictsOf(resumed.json)).toEqual({ ...VERDICTS, 'error POST /charges': 'allowed' });
      // Two healthy runs, three plans and the check of healing.
      expect(held.runs).toBe(6);
    },
  );

  test.concurrent('that stalls lets its fault lapse, and runs the execution again', async () => {
    const [root, held] = [booth(), await holdAt(3)];
    const { child, done } = startHeckler(root, [...RUN, ...ONE_PLAN], held);
    await held.reached;
    child.kill('SIGSTOP');
    // The stall itself, which must outlast the lease.
    await sleep(LEASE_MS + 2000);
    child.kill('SIGCONT');
    held.open();
    expect(verdictsOf((await done).json)).toEqual({ 'error GET /price': 'recovered' });
    expect(held.runs).toBe(5);
  });
});

describeWith(['curl'], 'two commands at once in one project', () => {
  let root, runs;
  beforeAll(async () => {
    root = booth();
    // Neither gets past its first healthy run until both are there.
    const shops = new Set();
    const together = await gate({ before: ({ shop }) => until(() => shops.add(shop).size === 2) });
    runs = await Promise.all([heckler(root, RUN, together), heckler(root, RUN, together)]);
  });

  test('give two whole runs', async () => {
    expect(runs.map(({ json }) => verdictsOf(json))).toEqual([VERDICTS, VERDICTS]);
    const verified = runs.map(({ json }) => heckler(root, ['verify', `.heckler/runs/${json.run}`]));
    expect(await Promise.all(verified)).toMatchObject([{ code: 0 }, { code: 0 }]);
  });

  test('keep every decision and every rule', async () => {
    const { questions } = runs[0].json;
    const decided = await Promise.all(questions.map(({ id }) => decide(root, id, 'allow')));
    expect(readdirSync(join(root, 'heckler/decisions'))).toHaveLength(3);
    expect((await heckler(root, ['questions', '--json'])).json.status).toBe('passed');

    const { id, file } = decided[0].json.decision;
    const kinds = ['reset', 'timeout', 'truncate', 'corrupt'];
    await Promise.all(
      kinds.map((kind) =>
        heckler(root, [
          'widen',
          id,
          '--only',
          `error,reply-lost,${kind}`,
          '--reason',
          `for ${kind}`,
        ]),
      ),
    );
    expect(readFileSync(join(root, file), 'utf8').match(/reason: for /g)).toHaveLength(4);
  });
});

describeWith(['curl', 'tmpfs'], 'a full disk', () => {
  let disk;
  beforeAll(() => {
    disk = mkdtempSync(join(tmpdir(), 'heckler-disk-'));
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk]);
  });
  afterAll(() => {
    execFileSync('umount', ['--lazy', disk]);
    rmSync(disk, { recursive: true });
  });

  test('stops a run and a decision, which go on once there is room', async () => {
    const [root, held] = [booth(join(disk, 'booth')), await holdAt(6)];
    const { done } = startHeckler(root, RUN, held);
    await held.reached;
    expect(() => writeFileSync(join(disk, 'ballast'), Buffer.alloc(2 ** 20))).toThrow(/ENOSPC/);
    held.open();
    expect(await done).toMatchObject({ code: 2, json: { error: { code: 'disk-full' } } });

    const { json } = await heckler(root, ['questions', '--json']);
    expect(json.status).not.toBe('passed');
    const answer = () => decide(root, refusedCharge(json), 'allow');
    expect((await answer()).json.error.code).toBe('disk-full');
    expect(readdirSync(join(root, 'heckler/decisions'))).toEqual([]);

    rmSync(join(disk, 'ballast'));
    expect((await answer()).code).toBe(0);
    const resumed = await heckler(root, RUN, held);
    expect(resumed.stderr).toContain('keeping 3 finished executions');
    expect(verdictsOf(resumed.json)).toEqual({ ...VERDICTS, 'error POST /charges': 'allowed' });
  });
});

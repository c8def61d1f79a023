import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, scratch, startHeckler, until } from '../support/heckler';
import { gate, booth, VERDICTS, verdictsOf } from '../support/booth';
import { describeWith } from '../support/requires';

const run = (root, flags, options) => heckler(root, ['run', '--json', ...flags], options);
const merge = (folders) => heckler(scratch(), ['merge', '--json', ...folders]);

/** Runs a shard in a checkout of its own, and gives the folder that it wrote. */
async function shard(share, flags = [], root = booth()) {
  const out = scratch();
  const { json } = await run(root, ['--shard', share, '--out', out, ...flags]);
  expect(json.state).toBe('finished');
  return out;
}
const threeShards = (flags) => Promise.all(['1/3', '2/3', '3/3'].map((one) => shard(one, flags)));

const conclusions = ({ code, json: { status, pending, pruned, executions, questions } }) => ({
  ...{ code, status, pending, pruned },
  executions: executions.map(({ id, verdict, test }) => ({ id, verdict, test })),
  questions: questions.map(({ id, executions }) => ({ id, executions })),
});

describeWith(['curl'], 'a search that is shared out', () => {
  let alone, shards;
  beforeAll(async () => {
    [alone, shards] = await Promise.all([run(booth(), []), threeShards()]);
  });

  test('has mixed verdicts with one worker', () => {
    expect(verdictsOf(alone.json)).toEqual(VERDICTS);
    expect(alone.code).toBe(1);
  });

  test('concludes the same with four workers, which run at once on four stacks', async () => {
    // The first stack runs the healthy test twice, and each of the others once.
    const visits = new Map();
    const faulted = new Set();
    const { env } = await gate({
      async before({ shop, run }) {
        if (run > 1) visits.set(shop, (visits.get(shop) ?? 0) + 1);
        if (visits.get(shop) === 2) await until(() => faulted.add(shop).size === 4);
      },
    });
    const four = await run(booth(), ['--workers', '4'], { env });
    expect(faulted.size).toBe(4);
    expect(conclusions(four)).toEqual(conclusions(alone));
  });

  test('concludes the same with a worker whose replies hold data of its own', async () => {
    // No healthy sale fails. The first stack's first plan waits until one has on the other.
    let firstShop;
    let firstVisits = 0;
    let hasOtherFailed = false;
    const { env } = await gate({
      async before({ shop }) {
        if (shop === (firstShop ??= shop) && ++firstVisits > 2) await until(() => hasOtherFailed);
      },
      after: ({ shop, sold }) => void (hasOtherFailed ||= shop !== firstShop && sold !== '0'),
    });
    const two = await run(booth(), ['--workers', '2'], { env: { ...env, NAMES_TILL: '1' } });
    expect(hasOtherFailed).toBe(true);
    expect(verdictsOf(two.json)).toEqual(VERDICTS);
    expect(two.json.questions.map(({ harm }) => harm)).toEqual(
      alone.json.questions.map(({ harm }) => harm),
    );
  });

  test('concludes the same when a worker cannot pass the healthy test, and says so', async () => {
    let firstShop;
    const { env } = await gate({
      async before({ shop, pid, run }) {
        if (shop !== (firstShop ??= shop)) process.kill(Number(pid), 'SIGKILL');
        else if (run > 2) await until(() => output.stderr.includes('one worker fewer'));
      },
    });
    const { output, done } = startHeckler(booth(), ['run', '--json', '--workers', '2'], { env });
    expect(conclusions(await done)).toEqual(conclusions(alone));
  });

  test('concludes the same from three merged shards', async () => {
    const merged = await merge(shards);
    expect(conclusions(merged)).toEqual(conclusions(alone));
    expect(merged.json.notices).toEqual([]);
  });

  test('concludes the same from three merged shards with two faults', async () => {
    const flags = ['--max-faults', '2'];
    const [whole, parts] = await Promise.all([run(booth(), flags), threeShards(flags)]);
    expect(whole.json.executions.some(({ faults }) => faults.length === 2)).toBe(true);
    expect(whole.json.pruned).toBeGreaterThan(0);
    expect(conclusions(await merge(parts))).toEqual(conclusions(whole));
  });

  test('is incomplete with a shard missing, though all that ran recovered', async () => {
    const { code, json } = await merge([await shard('1/2', ['--operation', 'GET /price'])]);
    expect(verdictsOf(json)).toEqual({ 'error GET /price': 'recovered' });
    expect(json).toMatchObject({ status: 'incomplete', pending: 1 });
    expect(json.notices).toContain('Shard 2/2 is missing.');
    expect(code).toBe(4);
  });

  test.each([
    ['other faults', '3/3', ['--faults', 'reset']],
    ['another settle window', '3/3', ['--settle', '20ms']],
    ['another number of shards', '3/6', []],
  ])('refuses a shard with %s', async (_what, share, flags) => {
    const { code, json } = await merge([shards[0], shards[1], await shard(share, flags)]);
    expect([code, json.error.code]).toEqual([2, 'shards-differ']);
  });

  test('refuses a shard that was run on other code', async () => {
    const root = booth();
    appendFileSync(join(root, 'shop.js'), '// changed\n');
    const { json } = await merge([shards[0], shards[1], await shard('3/3', [], root)]);
    expect(json.error.code).toBe('shards-differ');
  });
});

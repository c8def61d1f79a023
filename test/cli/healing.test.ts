import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler } from '../support/heckler';

const WELL = {
  'error /fetch': 'clean-failure',
  'reset /fetch': 'clean-failure',
  'error /find': 'clean-failure',
  'reset /find': 'clean-failure',
  'error /stamp': 'recovered',
  'reset /stamp': 'recovered',
};

async function run(FLAW, args = ['run'], root = copyProject('test/fixtures/leaky')) {
  const { code, json } = await heckler(root, [...args, '--json'], { env: { FLAW } });
  const harms = json.executions
    .slice(1)
    .map(({ faults: [{ kind, operation }], harm, verdict }) => [
      `${kind} ${operation.slice(4)}`,
      harm ?? verdict,
    ]);
  return { root, code, json, harms: Object.fromEntries(harms) };
}

test('an app that heals costs one more healthy run', async () => {
  const { root, harms } = await run('', ['run', '--reset', 'echo >>runs']);
  expect(harms).toEqual(WELL);
  // Two healthy runs, six plans, and the check.
  expect(readFileSync(join(root, 'runs'), 'utf8')).toHaveLength(9);
});

test('faults that leak one of three slots are to blame, and a forbid of that holds', async () => {
  const faults = ['--faults', 'error,reset,error:500'];
  const { root, json, harms } = await run('leak', ['run', ...faults]);
  expect(harms).toEqual({
    ...WELL,
    'error:500 /fetch': 'clean-failure',
    'error:500 /stamp': 'recovered',
    ...Object.fromEntries(
      ['error', 'reset', 'error:500'].map((kind) => [`${kind} /find`, 'not-healed']),
    ),
  });
  const question = json.questions.find(({ harm }) => harm === 'not-healed');
  expect(question.executions).toHaveLength(3);

  // One run of this case alone would leave two slots, and the healthy test passing.
  await heckler(root, ['decide', question.id, 'forbid', '--reason', 'It leaks']);
  const replayed = await run('leak', ['replay', question.executions[0]], root);
  expect(replayed.json.executions[1].verdict).toBe('forbidden');
}, 240_000);

test('executions that a fault spoilt after their own faults had fired are redone', async () => {
  const { harms } = await run('jam');
  expect(harms).toEqual({ ...WELL, 'error /fetch': 'not-healed', 'reset /fetch': 'not-healed' });
});

test('an app that heals after a while is waited for', async () => {
  expect((await run('breaker', ['run', '--hold-limit', '20s'])).harms).toEqual(WELL);
});

test('no fault is blamed for an app that stops by itself', async () => {
  const { harms, json } = await run('quota');
  expect(harms).toEqual(WELL);
  expect(json.notices.join()).toContain('with no one fault to blame');
});

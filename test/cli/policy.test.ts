import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, repository } from '../support/heckler';
import { executionOf, kiosk } from '../support/kiosk';
import { startView } from '../support/view';

const SIGNED = ['--reason', 'A scripted answer', '--by', 'the test'];
const CLEAN = ['--harm', 'clean-failure'];

let searched, run;

beforeAll(async () => {
  searched = kiosk();
  run = await searched.json('run', [
    '--faults',
    'error,reply-lost',
    '--',
    'sh',
    'buy.sh',
    '--fail',
  ]);
});

/** A project of its own with that run in it. */
function afterRun() {
  const app = kiosk();
  cpSync(join(searched.root, '.heckler'), join(app.root, '.heckler'), { recursive: true });
  return app;
}

const harmsOf = ({ questions }) => questions.map(({ harm }) => harm);
const questionOf = (plan) => executionOf(run, plan).question;

test('the policy is offered and not recorded, closes only its harm, and can be taken back', async () => {
  expect(run.offer).toMatchObject({ harm: 'clean-failure', closes: [questionOf('bank error')] });
  expect(existsSync(join(searched.root, 'heckler'))).toBe(false);
  const app = afterRun();
  expect((await heckler(app.root, ['questions'])).stdout).toContain(run.offer.command);

  const allowed = await app.json('decide', [...CLEAN, 'allow', ...SIGNED]);
  expect(allowed.decision).toMatchObject({ policy: true, harm: 'clean-failure' });
  expect([harmsOf(allowed), allowed.offer]).toEqual([['half-done', 'silent-loss'], undefined]);

  const exception = await app.json('decide', [questionOf('bank error'), 'forbid', ...SIGNED]);
  expect(await app.json('show', [questionOf('bank error')])).toMatchObject({
    execution: { verdict: 'forbidden', decision: exception.decision.id },
  });
  await app.json('undecide', [exception.decision.id]);
  expect(harmsOf(await app.json('undecide', [allowed.decision.id]))).toEqual(harmsOf(run));
  expect(readdirSync(join(app.root, 'heckler/decisions'))).toEqual([]);
});

test('a decision is changed by its id, and a policy by giving it again', async () => {
  const app = afterRun();
  const { decision } = await app.json('decide', [questionOf('phone error'), 'forbid', ...SIGNED]);
  expect(await app.json('decide', [questionOf('phone error'), 'allow', ...SIGNED])).toMatchObject({
    error: { code: 'already-decided', next: expect.stringContaining(`decide ${decision.id}`) },
  });
  const changed = await app.json('decide', [decision.id, 'allow', '--reason', 'On reflection']);
  expect(changed.decision).toMatchObject({
    id: decision.id,
    answer: 'allow',
    reason: 'On reflection',
  });
  expect(changed.decision).not.toHaveProperty('change');
  expect(changed.decision).not.toHaveProperty('edited');

  const narrowed = [...CLEAN, '--service', 'bank', ...SIGNED];
  const first = await app.json('decide', [...narrowed, 'allow']);
  const second = await app.json('decide', [...narrowed, 'forbid']);
  expect(second.decision).toMatchObject({ id: first.decision.id, answer: 'forbid' });
});

test.each([
  [[...CLEAN, 'allow', '--service', 'bnak'], /no call to "bnak".*The nearest is "bank"/],
  [[...CLEAN, 'allow', '--operation', 'POST /text'], /The nearest is "POST \/texts"/],
  [[...CLEAN, '0123456789', 'allow'], /either the id/],
  [['0123456789', 'allow', '--service', 'bank'], /only with --harm/],
  [['0123456789'], /then allow or forbid/],
])('decide %j is refused, and records nothing', async (args, cause) => {
  const { code, error } = await searched.json('decide', [...args, ...SIGNED]);
  expect([code, `${error.message} ${error.next}`]).toEqual([2, expect.stringMatching(cause)]);
  expect(existsSync(join(searched.root, 'heckler'))).toBe(false);
});

test('a policy needs no run, and stands beside decisions of format 1', async () => {
  const [fresh, old] = [kiosk(), kiosk()];
  cpSync(join(repository, 'test/fixtures/format-1/heckler'), join(old.root, 'heckler'), {
    recursive: true,
  });
  const args = [...CLEAN, 'allow', ...SIGNED];
  expect(await fresh.json('decide', args)).toMatchObject({ code: 0, next: 'heckler run' });
  expect((await old.json('decide', args)).code).toBe(0);
});

test('review offers the policy first, and Enter declines it', async () => {
  const { root } = afterRun();
  const review = (input) => heckler(root, ['review', '--json', '--by', 'the test'], { input });
  const declined = await review('\nquit\n');
  expect(declined.stderr).toMatch(/^\s*If an error .* closes 1 question/);
  expect(declined.json.decisions).toEqual([]);
  const { json } = await review('allow\nNothing is lost\nquit\n');
  expect(json.decisions).toMatchObject([{ policy: true, reason: 'Nothing is lost' }]);
});

test("the page's routes record a policy, change it and take it back", async () => {
  const { origin, token, stop } = await startView(afterRun().root);
  const send = async (method, path, body) => {
    const type = body && { 'content-type': 'application/json' };
    const headers = { authorization: `Bearer ${token}`, ...type };
    return (await fetch(origin + path, { method, headers, body: JSON.stringify(body) })).json();
  };
  try {
    const answer = { answer: 'allow', reason: 'A scripted answer' };
    const { decision, result } = await send('POST', '/v1/policies', {
      ...answer,
      harm: 'clean-failure',
    });
    expect(result.questions).toHaveLength(2);
    const path = `/v1/decisions/${decision.id}`;
    const changed = await send('POST', path, { ...answer, answer: 'forbid' });
    expect(changed.result.headline).toContain('1 had a forbidden outcome');
    expect((await send('DELETE', path)).result.questions).toHaveLength(3);

    const shown = { question: questionOf('phone error'), executions: ['0123456789'] };
    const stale = await send('POST', '/v1/decisions', { ...answer, ...shown });
    expect(stale.error.code).toBe('question-changed');
  } finally {
    await stop();
  }
});

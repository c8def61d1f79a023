// The shop counts each view for a rate limiter, and answers the same whether or not that works.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['redis-server'], 'records that no customer meets', () => {
  let root, first;
  const json = async (...args) => (await heckler(root, [args[0], '--json', ...args.slice(1)])).json;
  const decide = (...args) => json('decide', ...args, '--reason', 'a scripted example');
  beforeAll(async () => {
    root = copyProject('test/fixtures/late-work');
    const flags = '--config redis.yaml --settle 50ms --faults error,reset --no-prune'.split(' ');
    first = await json('run', ...flags, '--', 'node', 'visit.js', '+POST/views');
  });

  test('are one question, with an execution to show for it', async () => {
    expect(first).toMatchObject({
      status: 'needs-decision',
      questions: [{ kind: 'records', about: { type: 'keys' }, suggested: 'allow' }],
    });
    expect(await json('show', first.questions[0].id)).toMatchObject({
      question: { kind: 'records' },
      execution: { harm: 'internal-only', verdict: 'question' },
    });
  });

  test('no longer matter once they are allowed', async () => {
    expect(await decide('--kind', 'records', 'allow')).toMatchObject({
      status: 'passed',
      decision: { file: expect.stringMatching(/^heckler\/records\/.*ratelimit.*\.yaml$/) },
    });
  });

  test('count as an effect once they are forbidden, and that outcome can be decided', async () => {
    const { questions } = await decide(first.questions[0].id, 'forbid');
    expect(questions).toMatchObject([{ kind: 'outcome', harm: 'silent-loss' }]);
    expect(questions[0].text).toContain('ratelimit');
    expect(await decide(questions[0].id, 'forbid')).toMatchObject({
      status: 'failed',
      questions: [],
    });
  });
});

describeWith(['redis-server'], 'records whose key names a customer', () => {
  test('are answered by a file that does not', async () => {
    const root = copyProject('test/fixtures/late-work');
    const flags = '--json --config redis.yaml --settle 50ms --faults error'.split(' ');
    const env = { VISITOR: 'ada@corp.example' };
    const run = await heckler(root, ['run', ...flags, '--', 'node', 'visit.js', '+POST/views'], {
      env,
    });
    const [{ id, about }] = run.json.questions;
    expect(about.name).toContain('ada@corp');
    const { json } = await heckler(root, [
      'decide',
      '--json',
      id,
      'allow',
      '--reason',
      'an example',
    ]);
    expect(json).toMatchObject({ status: 'passed', decision: { id } });
    const { file } = json.decision;
    expect(file + readFileSync(join(root, file), 'utf8')).not.toContain('corp');
  });
});

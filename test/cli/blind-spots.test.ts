// The kiosk looks a rate up for its first customer only, so no execution can fault that call.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler } from '../support/heckler';
import { CHARGE, kiosk } from '../support/kiosk';
import { describeWith } from '../support/requires';

const once = (path) => ({ to: 'RELAY', path, onRequests: [1] });

describeWith(['curl'], 'calls that only a cold app makes', () => {
  let app, first, rates, terms;
  const decide = (...args) => app.json('decide', [...args, '--reason', 'a scripted example']);
  beforeAll(async () => {
    app = kiosk();
    app.steps([once('/rates'), once('/terms'), CHARGE], []);
    await decide('--harm', 'clean-failure', 'allow');
    first = await app.json('run', ['--junit', 'junit.xml']);
    [rates, terms] = first.questions;
  });

  test('keep a run from passing, and say how they could be tried', async () => {
    expect(first).toMatchObject({
      code: 3,
      questions: ['/rates', '/terms'].map((path) => ({
        kind: 'blind-spot',
        about: { type: 'cold-call', name: `kiosk → relay POST ${path}` },
      })),
    });
    expect(readFileSync(join(app.root, 'junit.xml'), 'utf8')).toContain('failures="2"');
    expect((await heckler(app.root, ['show', rates.id])).stdout).toContain('--fresh-stack');
  });

  test('are answered as a whole, and by nothing that is misspelt', async () => {
    expect((await decide(rates.id, 'allow', '--only', 'error')).error.code).toBe('bad-usage');
    expect((await decide('--kind', 'records', 'allow')).error.code).toBe('unknown-question');
    expect(existsSync(join(app.root, 'heckler', 'blind-spots'))).toBe(false);
  });

  test('are answered on one screen, and one that is forbidden leaves the run incomplete', async () => {
    const input = '7\n1\nIt is cached\nall\nIt must be tried\n';
    const { decisions, status } = await app.json('review', [], { input });
    expect(decisions).toMatchObject([
      { id: rates.id, answer: 'allow', reason: 'It is cached' },
      { id: terms.id, answer: 'forbid' },
    ]);
    expect(status).toBe('incomplete');
  });

  test('can be changed with their comments kept, taken back, and answered together', async () => {
    const file = join(app.root, (await app.json('show', [terms.id])).decision.file);
    writeFileSync(file, `# Ask the bank\n${readFileSync(file, 'utf8')}`);
    expect((await decide(terms.id, 'allow')).status).toBe('passed');
    expect(readFileSync(file, 'utf8')).toMatch(/^# Ask the bank\n[^]*answer: allow/);

    await app.json('undecide', [rates.id]);
    expect((await app.json('undecide', [terms.id])).questions).toHaveLength(2);
    expect(await decide('--kind', 'blind-spot', 'allow')).toMatchObject({
      status: 'passed',
      others: [{ id: terms.id }],
    });
  });

  test('stay answered in the next run', async () => {
    expect(await app.json('run')).toMatchObject({ code: 0, questions: [] });
  });

  test('are faulted on a fresh stack', async () => {
    const { executions } = await app.json('run', ['--fresh-stack', '--operation', 'POST /rates']);
    expect(executions[1].faults).toMatchObject([{ operation: 'POST /rates', fired: true }]);
  });
});

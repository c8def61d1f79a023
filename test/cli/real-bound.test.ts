import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler } from '../support/heckler';

const errand = () => copyProject('test/fixtures/errand');

test('only the first poll of each thing is faulted, however many there are', async () => {
  const { json } = await heckler(errand(), ['run', '--json']);
  const faults = json.executions.slice(1).map(({ faults: [fault] }) => fault);
  expect(faults.map(({ label, fired }) => `${label} ${fired}`).sort()).toEqual([
    ...Array(3).fill('GET /jobs/:id true'),
    ...Array(3).fill('POST /jobs true'),
  ]);
  expect(json.seen).toMatchObject({ calls: 6, faulted: 6 });

  // One more job beforehand changes how often each is polled.
  const reset = `node -e "fetch(process.env.HECKLER_URL_BACK, { method: 'POST' })"`;
  const list = await heckler(errand(), ['run', '--json', '--list', '--reset', reset]);
  const idsOf = (plans) => plans.map(({ id }) => id).sort();
  expect(idsOf(list.json.plans)).toEqual(idsOf(json.executions.slice(1)));
});

describe('an app with traffic that Heckler cannot read', () => {
  const TEST = ['--', 'node', 'customer.js', '/meter'];

  test('passes once that is accepted, still says so, and is incomplete with --strict', async () => {
    const root = errand();
    const asked = await heckler(root, ['run', '--json', ...TEST]);
    expect(asked).toMatchObject({ code: 3, json: { questions: [{ kind: 'blind-spot' }] } });
    await heckler(root, ['decide', '--kind', 'blind-spot', 'allow', '--reason', 'an example']);
    const accepted = errand();
    cpSync(join(root, 'heckler'), join(accepted, 'heckler'), { recursive: true });
    const files = ['--junit', 'junit.xml', '--markdown', 'job.md'];
    const [usual, strict] = await Promise.all([
      heckler(root, ['run', '--json', ...files, ...TEST]),
      heckler(accepted, ['run', '--json', '--strict', ...TEST]),
    ]);
    expect([usual.code, strict.code]).toEqual([0, 4]);
    const summary = await heckler(root, ['summary']);
    const written = ['junit.xml', 'job.md'].map((file) => readFileSync(join(root, file), 'utf8'));
    for (const text of [usual.json.headline, summary.stdout, ...written])
      expect(text).toMatch(/1 of 1 call faulted; not read: front → back:90/);
    expect(usual.json.notices.join()).toMatch(/fail even with no fault.*GET \/broken \(500\)/);
  });

  test('lists only the faults that were tried on it', async () => {
    const flags = ['--faults', 'error,reset,corrupt', '--opaque', 'back:90', '--operation', 'TCP*'];
    const { json } = await heckler(errand(), ['run', '--json', ...flags, ...TEST]);
    expect(json.bound).toMatchObject({ faults: ['reset'], protocols: ['tcp'] });
    expect(json.bound.sentence).toMatch(/^one fault at a time \(reset\) on tcp calls/);
    expect(json.headline).toContain('1 of 2 calls faulted');
  });

  test('has nothing to replay, and is told so', async () => {
    const { json } = await heckler(errand(), [
      'replay',
      '--json',
      '--test',
      'node customer.js /meter',
    ]);
    expect(json.headline).toMatch(/^There was no retained case to replay/);
  });
});

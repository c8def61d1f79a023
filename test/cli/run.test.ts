import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT, verdictsOf } from '../support/kiosk';

test('--json lists each plan once, with ids that stay the same from run to run', async () => {
  const app = kiosk();
  const run = await app.json('run', ['--faults', 'error,reply-lost']);

  expect(run).toMatchObject({
    code: 3,
    formatVersion: 1,
    status: 'needs-decision',
    pending: 0,
    pruned: 0,
    notIntercepted: [],
  });
  expect(run.executions[0]).toMatchObject({ verdict: 'healthy', test: 'passed', faults: [] });
  expect(verdictsOf(run)).toEqual({
    'bank error': 'question',
    'bank reply-lost': 'question',
    'phone error': 'question',
    'phone reply-lost': 'recovered',
  });
  const call = { from: 'kiosk', to: 'bank', operation: 'POST /charges' };
  const lost = executionOf(run, 'bank reply-lost');
  expect(lost).toMatchObject({
    faults: [{ ...call, call: lost.calls[0].id, kind: 'reply-lost', phase: 'after', fired: true }],
    calls: [{ ...call, parent: expect.any(String), protocol: 'http', result: 'reset' }],
    effects: 'Charge 1 × 5, Text 0',
  });
  expect(run.questions[0].executions).toEqual([lost.id]);

  const ids = ({ executions, questions }) => [
    executions.map(({ id, calls }) => [id, calls.map((made) => made.id)]),
    questions.map(({ id }) => id),
  ];
  expect(ids(await kiosk().json('run', ['--faults', 'error,reply-lost']))).toEqual(ids(run));
});

test('with no observations it compares acknowledged writes, and says that this is weaker', async () => {
  const app = kiosk();
  app.configure({ observations: {} });
  const run = await app.json('run');
  expect(executionOf(run, 'phone error').effects).toBe('no phone POST /texts');
  expect(run.notices.join()).toMatch(/weaker/);
});

test('a test that marks nothing has all its requests counted', async () => {
  const run = await kiosk().json('run', [
    '--',
    'sh',
    '-c',
    'curl -sS -X POST "$HECKLER_URL_KIOSK"',
  ]);
  expect(Object.keys(verdictsOf(run))).toEqual(['bank error', 'phone error']);
  expect(run.notices.join()).toMatch(/marks no request/);
});

test('the calls of unmarked set-up are neither listed nor faulted', async () => {
  const run = await kiosk().json('run', [
    '--',
    'sh',
    '-c',
    'curl -sS --fail -X POST "$HECKLER_URL_KIOSK" && sh buy.sh',
  ]);
  expect(run.executions[0].calls).toHaveLength(2);
  expect(executionOf(run, 'bank error')).toMatchObject({
    test: 'passed',
    effects: 'Charge 1 × 5 (healthy: 2 × 5), Text 1 (healthy: 2)',
  });
});

test('telemetry and calls that come and go are listed as noise, but a cache being filled is not', async () => {
  const app = kiosk();
  const lookup = { ...TEXT, path: '/lookups', body: {} };
  app.configure({ observations: { Charge: { http: '${HECKLER_URL_BANK}' } } });
  app.steps([
    { ...lookup, to: 'BANK', onRequests: [1] },
    { ...lookup, onRequests: [2, 4, 6] },
    { ...lookup, path: '/v1/traces' },
    CHARGE,
  ]);
  const run = await app.json('run');

  expect(Object.keys(verdictsOf(run))).toEqual(['bank error']);
  expect(run.notFaulted.map(({ to, operation }) => `${to} ${operation}`).sort()).toEqual([
    'phone POST /lookups',
    'phone POST /v1/traces',
  ]);
});

test('a fault that does not fire, or an observation that fails, proves nothing', async () => {
  const app = kiosk();
  app.steps([TEXT]);
  // The third run of the test is the first with a fault.
  const third = 'echo >>runs; [ $(wc -l <runs) -ge 3 ]';
  const unfired = await app.json('run', ['--', 'sh', '-c', `${third} || sh buy.sh`]);
  expect(unfired).toMatchObject({ code: 4, status: 'incomplete' });
  expect(unfired.executions[1]).toMatchObject({
    verdict: 'inconclusive',
    test: 'passed',
    faults: [{ fired: false }],
  });

  app.configure({
    observations: { Stock: { command: '[ $(cat tests 2>&- | wc -l) -lt 3 ] && echo []' } },
  });
  const unread = await app.json('run', ['--', 'sh', '-c', 'echo >>tests; sh buy.sh']);
  expect(unread.code).toBe(4);
  expect(unread.executions[1].reasons).toEqual([expect.stringContaining('"Stock" failed')]);
});

test.each([
  ['leaked-state', /--reset/, ['--', 'sh', '-c', 'sh buy.sh && mkdir made']],
  ['leaked-state', /--reset/, ['--reset', 'true']],
  ['healthy-test-failed', /no such seat/, ['--', 'sh', '-c', 'echo no such seat; exit 3']],
  ['reset-failed', /disk on fire/, ['--reset', 'echo disk on fire; false']],
  ['no-calls', /within the bound/, ['--protocols', 'smtp']],
])('%s ends with exit code 2 and the next step: %s', async (code, advice, args) => {
  const run = await heckler(kiosk().root, ['run', '--mode', 'local', '--json', ...args]);
  expect(run).toMatchObject({
    code: 2,
    json: { status: 'error', error: { code }, executions: [] },
  });
  expect(run.stderr).toMatch(advice);
  expect(run.stderr).not.toMatch(/\n\s+at /);
});

test('a run that cannot start still writes the reports that a CI job waits for', async () => {
  const app = kiosk();
  await app.json('run', ['--junit', 'junit.xml', '--markdown', 'job.md', '--', 'false']);
  expect(readFileSync(join(app.root, 'junit.xml'), 'utf8')).toMatch(
    /errors="1"[^]*no fault injected/,
  );
  expect(readFileSync(join(app.root, 'job.md'), 'utf8')).toMatch(/no fault injected/);
});

test('a budget stops the search, which resumes unless the app has changed', async () => {
  const app = kiosk();
  app.steps([{ ...TEXT, tries: 2 }]);
  const args = ['--faults', 'error,reset,error:500', '--max-executions', '2'];
  const stopped = await app.json('run', args);
  expect(stopped).toMatchObject({
    code: 4,
    status: 'incomplete',
    pending: 2,
    pendingPlans: [{ faults: [{ kind: 'reset' }] }, {}],
  });
  expect(await app.json('run', args)).toMatchObject({ code: 4, pending: 1 });

  appendFileSync(join(app.root, 'kiosk.js'), '// changed\n');
  expect(await app.json('run', args)).toMatchObject({ code: 4, pending: 2 });
  expect(await app.json('run', args.slice(0, 2))).toMatchObject({
    code: 0,
    status: 'passed',
    pending: 0,
  });
  expect(await app.json('run', ['--max-time', '1ms'])).toMatchObject({ code: 4, pending: 1 });
});

test('filters choose the calls, and --list runs none of the plans', async () => {
  const app = kiosk();
  const listed = async (...filter) =>
    (await app.json('run', ['--list', ...filter])).plans.map(({ description }) => description);
  expect(await listed('--service', 'bank')).toEqual(['kiosk → bank POST /charges [error]']);
  expect(await listed('--operation', '* /texts')).toEqual(['kiosk → phone POST /texts [error]']);
  expect(await app.json('questions')).toMatchObject({ code: 2, error: { code: 'no-run' } });
});

test('a run records its provenance, and its digest shows tampering', async () => {
  const app = kiosk();
  const run = await app.json('run');
  expect(run.provenance).toMatchObject({
    commit: null,
    testCommand: 'sh buy.sh',
    mode: 'local',
    config: { faults: ['error'] },
  });
  expect(await app.json('verify')).toMatchObject({ code: 0, digest: run.digest });

  const journal = join(app.root, '.heckler', 'runs', run.run, 'executions.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('server-error', 'success'));
  expect(await app.json('verify')).toMatchObject({ code: 2, error: { code: 'digest-mismatch' } });
});

describe('warnings', () => {
  const rulesOf = ({ warnings }) =>
    warnings.map(({ rule, sentence }) => `${rule} ${sentence.split(' ')[2]}`).sort();

  test('name missing timeouts, unkeyed and multiplying retries, and hidden failures, with evidence', async () => {
    const app = kiosk();
    const keyed = { ...CHARGE, tries: 2, headers: { 'idempotency-key': 'k' } };
    app.steps(
      [keyed, { to: 'RELAY', path: '/', tries: 2 }, { ...CHARGE, path: '/lookups', soft: true }],
      [{ ...TEXT, soft: false, tries: 2 }],
    );
    const run = await app.json('run', ['--faults', 'outage,timeout', '--hold-limit', '200ms']);

    expect(new Set(rulesOf(run))).toEqual(
      new Set([
        'hidden-write-failure bank',
        'no-timeout bank',
        'no-timeout phone',
        'no-timeout relay',
        'retry-storm relay',
        'unsafe-retry phone',
        'unsafe-retry relay',
      ]),
    );
    for (const { evidence } of run.warnings) {
      const cited = run.executions.find(({ id }) => id === evidence.execution);
      expect(cited.calls.map(({ id }) => id)).toEqual(expect.arrayContaining(evidence.calls));
    }
  });

  test('name retries with no end, which the default search outlasts', async () => {
    const app = kiosk();
    app.steps([CHARGE, { ...TEXT, tries: 1000 }]);
    app.configure({ faults: undefined });
    const run = await app.json('run', ['--hold-limit', '4s', '--service', 'phone']);
    expect(executionOf(run, 'phone outage').effects).toContain('Text 1');
    expect(rulesOf(run)).toContain('endless-retry phone');
  });

  test('name a call that outlives the test, which is still waited for, and can be silenced', async () => {
    const app = kiosk();
    app.steps([{ ...TEXT, path: '/slow', detached: true }, CHARGE]);
    const run = await app.json('run', ['--service', 'bank']);
    expect(rulesOf(run)).toEqual(['still-running phone']);
    expect(run.executions[0].effects).toBe('Charge 1 × 5, Text 1');
    expect(
      (await app.json('replay', ['healthy', '--silence', run.warnings[0].id])).warnings,
    ).toEqual([]);
  });
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXPECTED, exploreCallGraph } from '../support/call-graphs';
import { copyProject, heckler } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT } from '../support/kiosk';

describe.each(Object.entries(EXPECTED))('%s', (app, { everyPlan, paths, atMost }) => {
  // Netflix's 2,441 executions are left to `npm run bench -- call-graphs`.
  if (app !== 'netflix') {
    test(`runs ${everyPlan} executions with --no-prune`, async () => {
      expect(await exploreCallGraph(app, '--no-prune')).toMatchObject({
        executions: everyPlan,
        paths,
        pruned: 0,
        unfired: 0,
      });
    });
  }

  test(`sees all ${paths} paths in at most ${atMost} executions, and accounts for the rest`, async () => {
    const reduced = await exploreCallGraph(app);
    expect(reduced).toMatchObject({ paths, pruned: everyPlan - reduced.executions, unfired: 0 });
    expect(reduced.executions).toBeLessThanOrEqual(atMost);
  });
});

test('a fault on one of four concurrent calls lands on the same call 100 times out of 100', async () => {
  const root = copyProject('test/fixtures/fan-out');
  const { json } = await heckler(root, ['run', '--mode', 'local', '--json', '--faults', 'error']);
  const replies = () =>
    readFileSync(join(root, 'replies.log'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).failed)
      // The healthy runs, at the start and in the checks of healing.
      .filter((failed) => failed.length > 0);
  expect(replies().sort()).toEqual([['apple'], ['bread'], ['cheese'], ['dates']]);
  expect(json.executions[2].faults[0].label).toBe('POST /quotes (sku=bread)');

  // Each status code makes another plan for the same call, so one stack serves all hundred.
  const faults = Array.from({ length: 100 }, (_, index) => `error:${500 + index}`).join();
  writeFileSync(join(root, 'replies.log'), '');
  const again = await heckler(root, [
    'run',
    '--mode',
    'local',
    '--json',
    '--faults',
    faults,
    '--operation',
    '*sku=bread*',
  ]);
  expect(replies()).toEqual(Array(100).fill(['bread']));
  expect(new Set(again.json.executions.slice(1).map(({ faults: [fault] }) => fault.call))).toEqual(
    new Set([json.executions[2].faults[0].call]),
  );
});

test("invoicing mints a second note on a customer's retry, and leaves a gap after a failed request", async () => {
  const root = copyProject('test/fixtures/invoicing');
  const { json } = await heckler(root, [
    'run',
    '--mode',
    'local',
    '--json',
    '--faults',
    'error',
    '--customer',
    'retry,double',
  ]);
  const effectsOf = (kind, operation) =>
    json.executions.find(
      ({ faults: [fault] }) => fault?.kind === kind && fault.operation.includes(operation),
    ).effects;

  expect(json.executions[0].effects).toBe('Credit note 3 × $20');
  expect(effectsOf('customer-retry', 'refund')).toContain('Credit note 4 × $20 (healthy: 3 × $20)');
  expect(effectsOf('customer-double', 'refund')).toContain(
    'Credit note 4 × $20 (healthy: 3 × $20)',
  );
  expect(effectsOf('error', '/credit-notes')).toMatch(
    /^Credit note 2 × \$20.*, Credit note sequence gap 1$/,
  );
  expect(effectsOf('error', '/numbers')).not.toMatch(/Gap/);
});

test('a failing plan is shrunk to its cause, and its supersets are not new findings', async () => {
  const app = kiosk();
  app.configure({ reads: [{ operation: 'POST /lookups' }] });
  app.steps([{ ...TEXT, path: '/lookups' }, CHARGE]);
  const run = await app.json('run', ['--max-faults', '2', '--', 'sh', 'buy.sh', '--fail']);
  const cause = executionOf(run, 'bank error').id;

  expect(executionOf(run, 'phone error + bank error')).toMatchObject({ verdict: 'failed', cause });
  expect(run.findings).toMatchObject([{ executions: [cause], replay: `heckler replay ${cause}` }]);
});

test('an audit runs pruned plans, and reports those that differ from their stand-ins', async () => {
  const app = kiosk();
  app.steps([{ ...TEXT, path: '/lookups' }, TEXT]);
  const args = ['--max-faults', '2', '--faults', 'error,reset', '--audit', '5'];
  expect(await app.json('run', args)).toMatchObject({
    pruned: 0,
    audit: { sampled: 2, differing: [] },
  });

  // This test remembers the kind of the first fault, and shows it only after the second.
  const fired = 'curl -sS "$HECKLER_API/v1/executions/$HECKLER_EXECUTION/faults"';
  const run = await app.json('run', [
    ...args,
    '--',
    'sh',
    '-c',
    `sh buy.sh && ! ${fired} | grep -q 'lookups.*reset.*texts'`,
  ]);
  expect(run.code).toBe(1);
  expect(run.audit.differing).toContainEqual({
    execution: executionOf(run, 'phone reset + phone error').id,
    standIn: executionOf(run, 'phone error + phone error').id,
  });
});

test('a call that only some executions make is faulted in one that makes it', async () => {
  const app = kiosk();
  app.steps([{ ...TEXT, path: '/lookups', soft: false, onRequests: [1, 2, 6, 7, 12, 13] }, CHARGE]);
  app.configure({ reads: [{ operation: 'POST /lookups' }] });
  const run = await app.json('run', ['--faults', 'error,reset', '--operation', 'POST /lookups']);
  expect(run.executions.slice(1)).toMatchObject(
    Array(2).fill({ harm: 'clean-failure', faults: [{ fired: true }] }),
  );
});

test('a suite that is not split has a request that it repeats faulted three times', async () => {
  const app = kiosk();
  app.steps([CHARGE]);
  const run = await app.json('run', ['--', 'sh', '-c', 'for n in 1 2 3 4 5; do sh buy.sh; done']);
  const faulted = run.executions.slice(1).map(({ id }) => id);
  expect(faulted).toHaveLength(3);
  expect(run.prunedPlans).toMatchObject(Array(2).fill({ reason: 'shared' }));
  expect(faulted).toContain(run.prunedPlans[0].standIn);
});

import { copyProject, heckler } from '../support/heckler';

const FLAGS = ['--idle', '0s', '--settle', '20ms', '--hold-limit', '5s'];

describe('a search of a service whose clients never give up', () => {
  let result, stderr, root;
  const holds = (to) =>
    result.executions.filter(({ faults: [fault] }) => fault?.kind === 'timeout' && fault.to === to);

  beforeAll(async () => {
    root = copyProject('test/fixtures/patient');
    const test = ['--', 'node', 'visit.js', '/report', '/quote'];
    const args = ['run', '--json', '--faults', 'reset,timeout', ...FLAGS, ...test];
    ({ json: result, stderr } = await heckler(root, args));
  }, 240_000);

  test('holds one query, prunes the other five, and says so', () => {
    const [probe, ...others] = holds('db');
    expect([probe.harm, others]).toEqual(['hang', []]);
    expect(result.prunedPlans).toMatchObject(
      Array(5).fill({ reason: 'no-timeout', standIn: probe.id, faults: [{ kind: 'timeout' }] }),
    );
    expect(result.notices.join()).toMatch(/desk to db .* pruned 5 further holds/);
    expect(result.warnings).toContainEqual(
      expect.objectContaining({ rule: 'no-timeout', sentence: expect.stringMatching(/desk → db/) }),
    );
    expect(result).toMatchObject({ pending: 0, state: 'finished' });
  });

  test('still finds what one HTTP call with a timeout of its own does', () => {
    expect(holds('rates').map(({ faults, harm }) => [faults[0].operation, harm])).toEqual([
      ['GET /base', 'hang'],
      ['GET /fee', 'hang'],
      ['GET /tax', 'wrong-reply'],
    ]);
    expect(result.notices.join()).toMatch(/desk to rates .* ended 1 hold early/);
  });

  test('asks the same question of a short hold as of a whole one', () => {
    const [whole, short] = holds('rates');
    expect(short.question).toBe(whole.question);
  });

  test('prints each serious finding once, right after its execution', () => {
    const lines = stderr.split('\n');
    const found = lines.flatMap((line, at) => (line.startsWith('Found: ') ? lines[at - 1] : []));
    // The hangs of both requests are one finding.
    expect(found).toEqual(Array(2).fill(expect.stringMatching(/^\[\d+\/\d+\] .*\[timeout\]$/)));
    expect(stderr).toContain(`(heckler show ${holds('rates')[2].id})`);
  });
});

test('a held call that the test gave up on is still running, and is no late work', async () => {
  const root = copyProject('test/fixtures/patient');
  const test = ['--', 'node', 'visit.js', '/report'];
  const narrowed = ['--faults', 'timeout', '--operation', '*halls*'];
  const env = { VISIT_TIMEOUT_MS: '3000' };
  const { json } = await heckler(root, ['run', '--json', ...narrowed, ...FLAGS, ...test], { env });
  expect(json.warnings.map(({ rule }) => rule)).toEqual(['no-timeout', 'still-running']);
}, 120_000);

test('a hold ends once its caller has answered, however far off the limit is', async () => {
  const root = copyProject('test/fixtures/patient');
  const flags = ['--faults', 'timeout', '--idle', '0s', '--settle', '20ms', '--hold-limit', '60m'];
  const test = ['--', 'node', 'visit.js', '/hurried'];
  const { json } = await heckler(root, ['run', '--json', ...flags, ...test]);
  expect(json.executions[1].harm).toBe('wrong-reply');
  expect(json.warnings[0].sentence).toMatch(/though desk went on/);
}, 120_000);

test('--workers auto adds a stack to a search that mostly waits', async () => {
  const root = copyProject('test/fixtures/chatter');
  const app = { CALLS: '12', BODY_BYTES: '6', TIMEOUT_MS: '3000' };
  const env = { ...app, NODE_OPTIONS: `--require ${root}/idle-cores.js` };
  const flags = ['--mode', 'local', '--faults', 'timeout', '--workers', 'auto'];
  const { code, json, stderr } = await heckler(root, ['run', '--json', ...flags], { env });
  expect(stderr).toContain('worker 2 is starting');
  expect([code, json.executions.length]).toEqual([0, 13]);
});

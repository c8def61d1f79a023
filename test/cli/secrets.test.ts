import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { copyProject, heckler, scratch } from '../support/heckler';
import { hidings, labelled, MARKER, reveals, wrapped } from '../support/hiding';

const TEST = ['node', 'test.mjs', '--password', `${MARKER}inArgument7`];
const IN_FILES = {
  '.env': `MAIL_PASSWORD="${MARKER}inDotEnv7"`,
  'config/production.yaml': `stripe:\n  secret_key: ${MARKER}inSettings7`,
  'secrets/signing': `${MARKER}inOwnFile7\n`,
};
const UNNAMED = ['inDotEnv7', 'inSettings7', 'inOwnFile7', 'inShell7'].map((it) => MARKER + it);

/** Each secret appears once under a name, and once, earlier, with nothing to show what it is. */
function plantedTexts() {
  const samples = fc.sample(fc.tuple(hidings, hidings), { seed: 15, numRuns: 40 });
  const bare = samples.map(([hiding, elsewhere]) => wrapped(hiding.secret, elsewhere));
  const configured = UNNAMED.map((secret, at) => wrapped(secret, samples[at][1]));
  return [...configured, ...bare, ...samples.map(([hiding]) => labelled(hiding))];
}

const root = copyProject('test/fixtures/indiscreet');
const env = { TEXTS_FILE: join(scratch(), 'texts.json'), DEPLOY_TOKEN: `${MARKER}inShell7` };
const json = async (args, more = {}) => {
  const { code, json } = await heckler(root, [args[0], '--json', ...args.slice(1)], {
    env: { ...env, ...more },
  });
  return { code, ...json };
};

function written() {
  return ['.heckler', 'heckler', 'out']
    .flatMap((folder) =>
      readdirSync(root).includes(folder)
        ? readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name))
        : [],
    )
    .filter((file) => statSync(join(root, file)).isFile());
}
const leaking = () => written().filter((file) => reveals(readFileSync(join(root, file), 'utf8')));

const tape = join(scratch(), 'tape');
let result;
beforeAll(async () => {
  writeFileSync(env.TEXTS_FILE, JSON.stringify(plantedTexts()));
  for (const [file, text] of Object.entries(IN_FILES)) {
    mkdirSync(join(root, file, '..'), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  result = await json(['run', '--', ...TEST], { HECKLER_TAPE: tape });
});

const faultsOf = ({ executions }) => executions.slice(1).map(({ faults }) => faults[0]);

test('calls that differ only in a secret are each faulted', () => {
  expect(
    faultsOf(result)
      .map(({ operation }) => operation)
      .sort(),
  ).toEqual(['GET /keys/:id', 'GET /keys/[redacted]', 'POST /notes']);
  expect(result.executions.map(({ verdict }) => verdict)).not.toContain('inconclusive');
});

test('a tape has the recordings, with made-up values for their secrets', () => {
  const lines = gunzipSync(readFileSync(tape)).toString().split('\n');
  expect(lines.filter((line) => line.includes('POST /notes')).length).toBeGreaterThan(2);
  expect(lines.filter(reveals).map((line) => line.match(/.{0,80}PLANTED.{0,40}/g))).toEqual([]);
});

test('a token that turns into another is noticed, and each other token is its own question', () => {
  const tags = result.questions.flatMap(({ text }) => text.match(/\[redacted \w+\]/)?.[0] ?? []);
  expect(result.questions).toHaveLength(3);
  expect(new Set(tags).size).toBe(tags.length);
  expect(tags.length).toBeGreaterThanOrEqual(2);
});

test('secrets planted in random nestings are in no file that Heckler writes', async () => {
  expect(plantedTexts().every((text) => reveals(text))).toBe(true);
  for (const { id } of result.questions) {
    expect((await json(['decide', id, 'forbid', '--reason', 'Wrong'])).decision).toBeDefined();
  }
  await heckler(root, ['report', '--out', 'out/report.html'], { env });
  expect(written().join()).toMatch(/decisions.*report\.html/s);
  expect(leaking()).toEqual([]);
  expect(reveals(JSON.stringify(result))).toBe(false);
});

test('replay says which value it needs, and works once it has it', async () => {
  const { error } = await json(['replay']);
  expect(error.message).toContain('node test.mjs --password [redacted]');
  const replayed = await json(['replay', '--test', TEST.join(' ')]);
  expect(replayed.executions.slice(1).map(({ verdict }) => verdict)).toEqual(
    Array(3).fill('forbidden'),
  );
  expect(leaking()).toEqual([]);
});

test("a healthy test's failure is reported without them", async () => {
  const { error } = await json(['run', '--', ...TEST], { FAIL: '1' });
  expect(error.detail).toContain('[redacted]');
  expect([reveals(JSON.stringify(error)), leaking()]).toEqual([false, []]);
});

test("ids do not depend on the shell's environment", async () => {
  const shell = { TOKEN_PATH: '/v1/checkout_sessions', API_TOKEN: 'checkout_sessions' };
  const again = await json(['run', '--no-resume', '--', ...TEST], shell);
  const idsOf = ({ executions }) => executions.map(({ id, outcome }) => [id, outcome]).sort();
  expect(idsOf(again)).toEqual(idsOf(result));
});

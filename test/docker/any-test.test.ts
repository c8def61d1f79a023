import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  callsOf,
  composeFixture,
  docker,
  freePort,
  leftovers,
  runArguments,
  runJson,
} from '../support/compose';
import { heckler, repository } from '../support/heckler';
import { describeWith, python } from '../support/requires';

const CHARGE = ['shop → payments POST /charges'];

describeWith(['docker', 'curl', 'python:pytest'], 'a Python app with no config', () => {
  const root = composeFixture('bookshop');
  const env = {};
  const cli = (...args) => heckler(root, args, { env });
  const run = (flags, ...command) => runJson(root, flags, command, env);

  beforeAll(async () => (env.SHOP_PORT = await freePort()));
  afterAll(() => cli('down'));

  test('is explored through a shell script with curl', async () => {
    const { code, json } = await cli('run', '--json', '--', './test.sh');
    expect(json.error).toBeUndefined();
    const [healthy, ...faulted] = json.executions;
    expect(callsOf(healthy)).toEqual(CHARGE);
    expect(faulted.map(({ faults: [{ kind, fired }], verdict }) => [kind, fired, verdict])).toEqual(
      ['error', 'reset', 'timeout', 'reply-lost', 'reply-error'].map((kind) => [
        kind,
        true,
        'failed',
      ]),
    );
    expect(code).toBe(1);
    expect(await leftovers(root)).toEqual([]);
  });

  describe('kept by `heckler up`', () => {
    const containers = async () => {
      const names = (await leftovers(root)).filter((name) => name.endsWith('-1')).sort();
      const [payments, shop] = (await docker(['inspect', '-f', '{{.Id}}', ...names])).split('\n');
      return { payments, shop };
    };
    let first;

    beforeAll(async () => {
      rmSync(join(root, '.heckler'), { recursive: true, force: true });
      const up = await cli('up');
      expect(up).toMatchObject({ code: 0, stdout: expect.stringContaining(env.SHOP_PORT) });
      first = await containers();
    });

    const jest = join(repository, 'node_modules', 'jest', 'bin', 'jest.js');
    test.each([
      ['pytest', [python, '-m', 'pytest', '-q', 'runners']],
      ['Jest', ['node', jest, '--config', '{"rootDir":"runners"}']],
      ['Playwright', ['node', 'runners/playwright.js']],
    ])('is explored by %s with no adapter', async (_runner, command) => {
      const { error, executions } = await run(['--faults', 'error'], ...command);
      expect(error).toBeUndefined();
      expect(callsOf(executions[0])).toEqual(CHARGE);
      expect(executions.map(({ test }) => test)).toEqual(['passed', 'failed']);
    });

    test('has its plans listed, and none of them run', async () => {
      const { code, stdout } = await cli('run', '--list', '--idle', '0s', '--', './test.sh');
      expect(stdout).toMatch(/POST \/charges/);
      expect(stdout).toMatch(/5 plans/);
      expect(code).toBe(0);
    });

    test.each([
      ['is missing', [], ['./no-such-test'], 'test-not-found'],
      ['hangs', ['--test-timeout', '1s'], ['sleep', '60'], 'test-timed-out'],
      ['makes no calls', [], ['true'], 'no-calls'],
    ])('says so when the test %s', async (_what, flags, command, code) => {
      const { json, ...result } = await cli(...runArguments(flags, command));
      expect({ exit: result.code, code: json.error.code }).toEqual({ exit: 2, code });
    });

    test('has served all those runs with the same containers', async () => {
      expect(await containers()).toEqual(first);
    });

    test('is rebuilt when its source changes, and the old image goes', async () => {
      const old = await docker(['inspect', '-f', '{{.Image}}', first.payments]);
      const source = join(root, 'payments.py');
      writeFileSync(source, readFileSync(source, 'utf8').replace('201', '202'));
      const { executions } = await run(['--faults', 'error'], './test.sh');
      expect(executions[0].calls).toMatchObject([{ result: '202' }]);
      await expect(docker(['image', 'inspect', old])).rejects.toThrow(/No such image/i);
    });

    test('is removed by `heckler down`', async () => {
      expect((await cli('down')).code).toBe(0);
      expect(await leftovers(root)).toEqual([]);
    });
  });

  test('gets a config from `heckler init`, which `heckler doctor` finds in order', async () => {
    expect((await cli('init')).code).toBe(0);
    expect(readFileSync(join(root, 'heckler.yaml'), 'utf8')).toMatch(/shop/i);
    const { code, stdout } = await cli('doctor');
    expect(stdout).toMatch(/Interception.*a sidecar set its rules/);
    expect(code).toBe(0);
  });
});

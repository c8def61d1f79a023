import { currentRuns, judgeRun } from '../../controller/app/judged-runs';
import { callsOf, composeFixture, docker, runJson, uniqueName } from '../support/compose';
import { heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

const PARTNER = `require('node:http').createServer((request, response) => {
  console.log(request.url);
  response.end('rates');
}).listen(8080)`;

describeWith(['docker'], 'an app that is never quiet', () => {
  const root = composeFixture('lively');
  const network = uniqueName('partner');
  const env = { PARTNER_NETWORK: network };
  const FLAGS = ['--idle', '3s', '--settle', '2s'];
  const partnerLog = () => docker(['logs', network]);
  let run;

  beforeAll(async () => {
    await docker(['network', 'create', network]);
    // It also has the name of one of the app's services, as the developer's own would.
    const aliases = ['partner', 'back'].flatMap((alias) => ['--network-alias', alias]);
    await docker([
      'run',
      '-d',
      '--name',
      network,
      '--network',
      network,
      ...aliases,
      'node:24-slim',
      'node',
      '-e',
      PARTNER,
    ]);
    expect((await heckler(root, ['up'], { env })).code).toBe(0);
    run = await runJson(root, [...FLAGS, '--faults', 'reset'], ['node', 'check.js', 'rates'], env);
    expect(run.error).toBeUndefined();
  }, 240_000);
  afterAll(async () => {
    await heckler(root, ['down'], { env });
    await docker(['rm', '-f', network]);
    await docker(['network', 'rm', network]);
  });

  const faultedOn = (pattern) =>
    run.executions.find(({ faults }) => pattern.test(faults[0]?.operation ?? ''));

  test("has only the request's calls for fault points, the mail after the reply among them", () => {
    expect(callsOf(run.executions[0])).toEqual([
      'web → back GET /price',
      expect.stringMatching(/^web → partner.* GET \/rates/),
      expect.stringMatching(/^web → back /),
    ]);
    expect(run.executions[0].calls[2].protocol).toBe('smtp');
    const fired = run.executions.slice(1).map(({ faults }) => faults[0].fired);
    expect(fired).toEqual([true, true, true]);
  });

  test('has its crash blamed on the fault, and is back for the next execution', () => {
    const crashes = run.findings.filter(({ sentence }) => /web dies/.test(sentence));
    expect(crashes).toMatchObject([{ executions: [faultedOn(/price/).id] }]);
    const next = run.executions[run.executions.indexOf(faultedOn(/price/)) + 1];
    expect(next.calls[0]).toMatchObject({ operation: 'GET /price', result: '200' });
  });

  test('has a call attributed by the trace context that it carried', () => {
    const [stored] = currentRuns(root);
    const { calls } = judgeRun(root, stored).detail('healthy');
    expect(calls.map(({ attribution }) => attribution)).toEqual([
      'header',
      'trace',
      'inferred',
      'inferred',
    ]);
  });

  test('has its TLS and its unknown protocol listed', () => {
    expect(run.notIntercepted).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          from: 'web',
          to: 'back:8443',
          reason: expect.stringMatching(/TLS/),
        }),
        expect.objectContaining({ from: 'web', to: 'back:7000', reason: 'unknown protocol' }),
      ]),
    );
  });

  test('neither takes nor gives traffic on an external network', async () => {
    expect(new Set((await partnerLog()).split('\n'))).toEqual(new Set(['/rates']));
    const lookUp = (name) =>
      docker([
        'exec',
        '-e',
        'RES_OPTIONS=timeout:1 attempts:1',
        network,
        'getent',
        'ahostsv4',
        name,
      ]);
    await expect(lookUp('partner')).resolves.toContain('partner');
    await expect(lookUp('web')).rejects.toThrow();
  });

  test('calls a host outside the stack once, and with --block-outside never', async () => {
    expect(run.notices.join('\n')).toMatch(/partner.* is outside the stack.*--allow-outside/);
    const before = await partnerLog();
    expect(before).toBe('/rates');
    const flags = [...FLAGS, '--block-outside', '--max-executions', '1'];
    const blocked = await runJson(root, flags, ['node', 'check.js', 'unavailable'], env);
    expect(blocked.error).toBeUndefined();
    expect(await partnerLog()).toBe(before);
  });
});

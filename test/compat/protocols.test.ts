import { expectReleasedRun } from './support/golden';
import { describeWithPrograms, fixture, heckler, project } from './support/project';

const FAULTS = ['--faults', 'error,reset,timeout,reply-lost'];

describeWithPrograms(['initdb', 'redis-server'], 'ids and verdicts', () => {
  const run = (...flags) => heckler(3, project(fixture('store')), 'run', ...FAULTS, ...flags);

  test('of HTTP, gRPC, SMTP, Redis and PostgreSQL', async () => {
    const result = await run();
    expect(result.bound).toMatchObject({ maxFaults: 1 });
    expectReleasedRun('protocols', 'observed', result);
  });

  test('with no observations, and a test that marks nothing', async () => {
    expectReleasedRun('protocols', 'unobserved', await run('--config', 'unobserved.yaml'));
  });

  test('of opaque TCP', async () => {
    const weigh = 'curl -sS -X POST "$HECKLER_URL_STORE/weights"';
    const result = await run('--opaque', 'scale', '--settle', '500ms', '--', 'sh', '-c', weigh);
    expectReleasedRun('protocols', 'opaque', result);
  });
});

import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { openRun } from '../../controller/app/judged-runs';
import { callsOf, leftovers, runJson } from '../support/compose';
import { copyProject } from '../support/heckler';
import { describeWith } from '../support/requires';

const CHARGE = 'shop → payments /shop.Payments/Charge';

describeWith(['docker', 'curl'], 'a Python shop that pays a Node service over gRPC', () => {
  test('is caught charging twice when a reply is lost, with decoded evidence', async () => {
    const root = copyProject('test/fixtures/grpc-shop');
    buildSync({
      entryPoints: [join(root, 'payments/payments.js')],
      outfile: join(root, 'payments/bundle.cjs'),
      bundle: true,
      platform: 'node',
    });

    const run = await runJson(root, ['--faults', 'error,reset,reply-lost'], []);
    expect(run).toMatchObject({ code: 1, status: 'failed', notIntercepted: [] });
    const [healthy, ...faulted] = run.executions;
    expect(callsOf(healthy)).toEqual([CHARGE]);
    expect(faulted.map(({ faults: [{ kind, fired }], verdict }) => [kind, fired, verdict])).toEqual(
      [
        ['error', true, 'recovered'],
        ['reset', true, 'recovered'],
        ['reply-lost', true, 'failed'],
      ],
    );

    const { calls } = openRun(root).detail(faulted[2].id);
    const charges = calls
      .filter(({ protocol }) => protocol === 'grpc')
      .map(({ request, reply, result }) => [
        JSON.parse(request.body),
        JSON.parse(reply.body),
        result,
      ]);
    expect(charges).toEqual([
      [{ sku: 'kilt', amount: 90 }, { number: 1 }, 'reset'],
      [{ sku: 'kilt', amount: 90 }, { number: 2 }, 'OK'],
    ]);
    expect(await leftovers(root)).toEqual([]);
  }, 600_000);
});

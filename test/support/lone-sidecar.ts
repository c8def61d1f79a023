import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'esbuild';
import { RedisBus } from '../../bus/redis';
import { CALL_LIMIT } from '../../wire/arming';
import { AUTHORITY_ON_BUS } from '../../wire/authority';
import { arming } from './arming';

const root = join(__dirname, '..', '..');
/** The same as in the image's entry point. */
const NODE_FLAGS = ['--max-semi-space-size=8', '--v8-pool-size=1'];

/** With this header a request to a lone sidecar is recorded while it is armed. */
export const MARK = 'lone;parent';

/** One sidecar as a process, run as its image runs it. `prefix` goes before its command. */
export async function loneSidecar(processes, upstreamPort, prefix = []) {
  const outfile = join(root, '.cache', 'lone-sidecar.cjs');
  const entryPoints = [join(root, 'test', 'fixtures', 'lone-sidecar.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', target: 'node20' });
  const redis = await processes.serve((port) => [
    ...['redis-server', '--bind', '127.0.0.1', '--port', port],
    ...['--requirepass', 'lone', '--save', ''],
  ]);
  const { port, child } = await processes.serve(
    (port) => [...prefix, process.execPath, ...NODE_FLAGS, outfile, port, upstreamPort, redis.port],
    { ipc: true },
  );

  const bus = new RedisBus({ host: '127.0.0.1', port: redis.port, password: 'lone' });
  redis.child.once('exit', () => void bus.close());
  const armOrder = { type: 'arm', arming: arming('lone', { leaseMs: 600_000 }) };
  let [recorded, recordedAtArming, armed] = [0, 0, false];
  let answered;
  await bus.subscribe('notices', (notice) => {
    if (notice.type === 'status' && notice.round === 'awaited') answered();
    if (notice.type !== 'calls') return;
    recorded += notice.calls.length;
    // The limit is for each execution, so start another in good time.
    if (!armed || recorded - recordedAtArming < CALL_LIMIT / 2) return;
    recordedAtArming = recorded;
    bus.publish('orders', { ...armOrder, round: 'renewal' });
  });
  const order = (message) =>
    new Promise((resolve) => {
      answered = resolve;
      armed = message.type === 'arm';
      bus.publish('orders', { ...message, round: 'awaited' });
    });

  return {
    port,
    child,
    /** Call it before the first connection. */
    openTls: (authority) => bus.hold(AUTHORITY_ON_BUS, JSON.stringify(authority)),
    /** Runs `work` while armed, and resolves with its result and how many records came. */
    async record(work) {
      recorded = recordedAtArming = 0;
      await order(armOrder);
      const result = await work();
      await order({ type: 'disarm' });
      return { result, recorded };
    },
    async memory() {
      child.send('memory');
      return (await once(child, 'message'))[0];
    },
  };
}

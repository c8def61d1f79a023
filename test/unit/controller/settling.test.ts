import { MemoryBus } from '../../../bus/memory';
import { Sidecars } from '../../../controller/runtime/sidecars/sidecars';
import { arming } from '../../support/arming';

const QUIET = { inFlight: 0, quietMs: 1000 };
const BUSY = { inFlight: 1, quietMs: null };
const WEBHOOK = { from: 'bank', to: 'shop', protocol: 'http', operation: 'POST /hooks' };

test('a late call that begins between two answers of a round is waited for', async () => {
  const bus = new MemoryBus();
  // The bank's work in each poll. Its webhook leaves just after its second answer.
  const bank = [QUIET, QUIET, BUSY, BUSY, QUIET];
  let polls = 0;
  await bus.subscribe('orders', ({ type, round }) => {
    const answer = (sidecar, marked) =>
      bus.publish('notices', { type: 'status', round, sidecar, marked, unmarked: QUIET });
    answer('bank', (type === 'poll' && bank[polls++]) || QUIET);
    if (type === 'poll' && polls === 2) {
      const call = { ...WEBHOOK, cause: 'a', attribution: 'value', values: [] };
      bus.publish('clues', { execution: 'one', clues: [{ type: 'late', call }] });
    }
    answer('shop', QUIET);
  });

  const sidecars = await Sidecars.connect(bus, ['bank', 'shop'], new AbortController().signal);
  await sidecars.arm(arming('one', { settleMs: 0, lateWork: {} }));
  const atRest = await sidecars.settle(true);
  await sidecars.disarm();
  expect(atRest).toBe(true);
  expect(polls).toBeGreaterThanOrEqual(bank.length);
});

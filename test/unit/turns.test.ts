import { Causes } from '../../proxy/attribution/causes';
import { Turns } from '../../proxy/attribution/turns';

let time = 0;
jest.mock('../../proxy/recording/clock', () => ({ now: () => time }));

/** A webhook that has had its turn, and has made one call. */
async function inWebhook() {
  time = 0;
  const causes = new Causes({ settleMs: 100, holdLimitMs: 30_000 });
  const turns = new Turns(causes, 100);
  await turns.forLateWork('hook');
  const webhook = causes.enter({ key: 'hook' }, { head: {} }, true);
  webhook.deliveries.start();
  webhook.children.start();
  return { turns, webhook };
}

afterEach(() => (time = Infinity));

test('requests from other services share one short wait for work that is held up', async () => {
  const { turns } = await inWebhook();
  expect(turns.forOnward('read/1')).not.toBeNull();
  time = 200;
  expect(turns.forOnward('read/2')).toBeNull();
});

test('a moment is left for what a webhook sends just after its answer', async () => {
  const { turns, webhook } = await inWebhook();
  time = 10;
  webhook.children.end();
  webhook.deliveries.end();
  time = 15;
  expect(turns.forEntry()).not.toBeNull();
  time = 40;
  expect(turns.forEntry()).toBeNull();
});

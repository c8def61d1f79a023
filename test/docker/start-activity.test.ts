import { Engine } from '../../compose/engine/api';
import { StartActivity } from '../../compose/stack/activity';
import { docker } from '../support/compose';
import { until } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker'], 'a service that has not listened yet', () => {
  const noPatience = { quietMs: 0, limitMs: Infinity, allowsForLoad: true };
  let id;
  let activity;

  async function start(...command) {
    const options = ['--detach', '--network=none', '--cpus=0.02'];
    id = await docker(['run', ...options, 'debian:bookworm-slim', ...command]);
    activity = new StartActivity(await Engine.connect());
  }
  afterEach(() => docker(['rm', '--force', id]));

  test('is still starting while it works with hardly any share of a core', async () => {
    await start('sha256sum', '/dev/zero');
    await until(async () => (await docker(['top', id, '-o', 'pid,comm'])).includes('sha256sum'));
    for (let look = 0; look < 8; look++)
      expect(await activity.hasSettled(id, noPatience)).toBe(false);
  });

  test('has settled once it only sleeps', async () => {
    await start('sleep', '600');
    await expect(until(() => activity.hasSettled(id, noPatience))).resolves.toBe(true);
  });
});

import { CALL_LIMIT } from '../../../wire/arming';
import { until } from '../../support/heckler';
import { proxied } from '../../support/proxied';
import { get, httpDependency, rawClient } from '../../support/raw-http';
import { service } from './service';

async function pooled() {
  const { port } = await httpDependency();
  const stack = await proxied(port);
  return { stack, client: await rawClient(stack.port) };
}

test('a connection opened before arming is faulted, and is clean again after disarming', async () => {
  const { stack, client } = await pooled();
  const ask = async (path, answer) => {
    client.send(get(path));
    await client.hears(answer);
  };
  await ask('/before', '/before');
  await stack.arm({ fault: 'outage' });
  await ask('/during', 'Unavailable"}');
  await stack.disarm();
  await ask('/after', '/after');
  expect(client.text.match(/(?<=HTTP\/1.1 )\d+/g)).toEqual(['200', '503', '200']);
});

test('a status follows the records finished before it', async () => {
  const { stack, client } = await pooled();
  const execution = await stack.arm();
  client.send(get('/a'));
  await client.hears('/a');
  expect(await stack.status()).toMatchObject({ execution, marked: { inFlight: 1 } });
  expect(stack.records).toHaveLength(1);
});

test('disarming cuts what is held, records it as unfinished, and gives one tally', async () => {
  const { stack, client } = await pooled();
  const execution = await stack.arm({ fault: 'timeout' });
  client.send(get('/a'));
  await stack.holding();
  expect(await stack.disarm()).toMatchObject({
    calls: [{ ending: 'unfinished', fault: 'timeout' }],
    entries: [{ ending: 'unfinished' }],
    tally: { execution, recorded: 2, dropped: 0 },
  });
  expect(await client.closes()).toBe('reset');
  expect(await stack.status()).toMatchObject({ execution: 'interlude', holding: 0, fired: [] });
  expect((await stack.disarm()).tally).toMatchObject({ execution: 'interlude', recorded: 0 });
});

test('a sidecar that hears nothing for its lease lets go and disarms', async () => {
  const { stack, client } = await pooled();
  await stack.arm({ fault: 'timeout', leaseMs: 1500, holdLimitMs: 600_000 });
  client.send(get('/a'));
  expect(await client.closes()).toBe('reset');
  expect(await stack.status()).toMatchObject({ execution: null });
  expect((await stack.disarm()).tally).toBeUndefined();
});

test('between executions it looks for late work for longer than a lease, with no polls', async () => {
  const { stack } = await pooled();
  await stack.arm({ leaseMs: 1500, interludeMs: 600_000 });
  await stack.disarm();
  await new Promise((resolve) => setTimeout(resolve, 1700));
  expect(await stack.status()).toMatchObject({ execution: 'interlude' });
});

test('polling renews the lease', async () => {
  const { stack } = await pooled();
  const execution = await stack.arm({ leaseMs: 1500 });
  const pastLease = Date.now() + 2000;
  await until(async () => (await stack.status()).execution === null || Date.now() > pastLease);
  expect(await stack.status()).toMatchObject({ execution });
});

test('an arming that cannot be read leaves the sidecar unarmed', async () => {
  const app = await service();
  await app.arm({ redact: ['('] });
  expect(await app.status()).toMatchObject({ execution: null });
  expect(await app.call('/a')).toBe(200);
});

test('calls past the limit are counted, not recorded', async () => {
  const { stack, client } = await pooled();
  await stack.arm();
  client.send(get('/a').repeat(CALL_LIMIT + 3) + get('/last', 'Connection: close\r\n'));
  await client.closes();
  expect((await stack.disarm()).tally).toMatchObject({ recorded: CALL_LIMIT, dropped: 5 });
});

test('sightings are bounded, and one busy route does not hide another', async () => {
  const app = await service();
  await app.arm();
  const client = await rawClient(app.ports.out);
  client.send(Array.from({ length: 1500 }, (_, id) => get(`/jobs/${id}`)).join(''));
  await client.hears('/jobs/1499');
  await app.enter('/health');
  const { sightings } = (await app.disarm()).tally;
  expect(sightings.length).toBeLessThan(1000);
  expect(sightings.at(-1).operation).toBe('GET /health');
});

describe('an entry request', () => {
  const waiting = (app) => app.notices.filter((notice) => notice.type === 'waiting');

  test.each([true, false])('with marked %s waits until it is admitted', async (marked) => {
    const app = await service();
    app.admits = false;
    const execution = await app.arm();
    const entering = app.enter('/a', { mark: marked ? execution : undefined });
    const notice = await until(() => waiting(app)[0]);
    expect(notice).toMatchObject({ execution, marked });
    expect(app.entered).toEqual([]);
    app.admit(notice.ticket);
    await entering;
  });

  test('goes in by itself when nobody admits it', async () => {
    const app = await service();
    app.admits = false;
    await app.arm();
    await app.enter('/a');
    expect(waiting(app)).toHaveLength(1);
  });

  test('of a test that marks nothing waits only for what an answered write left behind', async () => {
    const app = await service();
    await app.arm({ assumeMarked: true });
    await (await app.enter('/read')).reply();
    const writes = [await app.enter('/a', { body: '' }), await app.enter('/b', { body: '' })];
    for (const write of writes) await write.reply();
    await app.status();
    expect(waiting(app)).toEqual([]);
    await app.enter('/check');
    expect(waiting(app)).toMatchObject([{ marked: false }]);
  });

  test('does not wait behind its own kind, nor when it is noise', async () => {
    const app = await service();
    const mark = await app.arm({ noise: [{ operation: 'GET /health' }] });
    await app.enter('/first', { mark });
    await app.enter('/second', { mark });
    await app.enter('/health');
    await app.enter('/inner', { from: 'other' });
    await app.status();
    expect(waiting(app)).toHaveLength(1);
  });
});

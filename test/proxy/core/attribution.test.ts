import { until } from '../../support/heckler';
import { fixedWindow, keyOf, service, sighted } from './service';

const LONG = 600_000;
const trace = (id, span = '1') => ({
  traceparent: `00-${id.repeat(32)}-${span.repeat(16)}-01`,
  tracestate: 'shop=1',
});

describe('an inbound request', () => {
  test('from the test is recorded, and its mark gains its key', async () => {
    const app = await service();
    const execution = await app.arm();
    const entry = await app.enter('/checkout?seat=A1', { mark: execution });
    await entry.reply();
    const { entries } = await app.disarm();
    expect(entries).toMatchObject([
      { from: 'test', to: 'app', operation: 'GET /checkout', query: 'seat=A1', ending: 'replied' },
    ]);
    expect(entry.mark).toBe(`${execution};${entries[0].key}`);
    expect(JSON.stringify(entries[0].request)).not.toContain(execution);
  });

  test('from another service is a parent, but is not recorded here', async () => {
    const app = await service();
    const execution = await app.arm();
    await app.enter('/onward', { from: 'other', mark: `${execution};k1` });
    await app.call('/child');
    expect(await app.status()).toMatchObject({ marked: { inFlight: 1 } });
    expect(await app.disarm()).toMatchObject({ entries: [], calls: [{ parentKey: 'k1' }] });
  });

  test.each([undefined, 'an-earlier-execution'])('marked %s is only sighted', async (mark) => {
    const app = await service();
    await app.arm();
    await app.enter('/set-up', { mark });
    await app.call('/seed');
    expect(await app.status()).toMatchObject({
      marked: { inFlight: 0, quietMs: null },
      unmarked: { inFlight: 1 },
    });
    const result = await app.disarm();
    expect(sighted(result)).toEqual(['test GET /set-up: unmarked', 'app GET /seed: unmarked']);
    expect(result.tally.recorded).toBe(0);
  });

  test('counts as marked when the test marks nothing, unless it is noise', async () => {
    const app = await service();
    await app.arm({ assumeMarked: true, noise: [{ operation: 'GET /health' }] });
    await app.enter('/health');
    await app.enter('/checkout');
    await app.call('/pay');
    expect(await app.disarm()).toMatchObject({
      entries: [{ operation: 'GET /checkout', attribution: 'assumed' }],
      calls: [{ operation: 'GET /pay' }],
    });
  });
});

describe('by header', () => {
  test('beats inference, noise and unmarked work', async () => {
    const app = await service();
    const execution = await app.arm({ noise: [{ to: 'dependency' }] });
    const first = await app.enter('/first', { mark: execution });
    await first.reply();
    await app.enter('/second', { mark: execution });
    await app.enter('/unmarked');
    await app.call('/child', { 'Heckler-Execution': first.mark });
    const { calls } = await app.disarm();
    expect(calls).toMatchObject([{ attribution: 'header', parentKey: keyOf(first) }]);
    expect(app.received[0].headers['heckler-execution']).toBe(`${execution};${calls[0].key}`);
  });

  test('a stale mark is unmarked, and an excluded call belongs to nothing', async () => {
    const app = await service();
    const execution = await app.arm({ exclude: [{ operation: 'GET /metrics' }] });
    const { mark } = await app.enter('/checkout', { mark: execution });
    await app.call('/left-over', { 'heckler-execution': 'earlier;k1' });
    await app.call('/metrics', { 'heckler-execution': mark });
    expect(sighted(await app.disarm())).toEqual([
      'app GET /left-over: unmarked',
      'app GET /metrics: noise',
    ]);
  });
});

describe('by trace context', () => {
  test('tells concurrent requests apart, and leaves the trace as it is', async () => {
    const app = await service();
    const mark = await app.arm();
    await app.enter('/a', { mark, headers: trace('a') });
    const b = await app.enter('/b', { mark, headers: trace('b') });
    await app.enter('/c', { headers: trace('c') });
    await app.call('/of-b', trace('b', '2'));
    await app.call('/of-c', trace('c', '2'));
    const result = await app.disarm();
    expect(result.calls).toMatchObject([{ attribution: 'trace', parentKey: keyOf(b) }]);
    expect(sighted(result)).toContain('app GET /of-c: unmarked');
    expect(app.received[0].headers).toMatchObject(trace('b', '2'));
  });

  test('holds after the settle window, and keeps out what noise caused', async () => {
    const app = await service();
    const mark = await app.arm({ ...fixedWindow(0), noise: [{ operation: 'GET /health' }] });
    await (await app.enter('/a', { mark, headers: trace('a') })).reply();
    await app.call('/untraced');
    await app.call('/traced', trace('a'));
    await app.enter('/b', { mark });
    await app.enter('/health', { headers: trace('c') });
    await app.call('/ping', trace('c'));
    expect((await app.disarm()).calls).toMatchObject([{ operation: 'GET /traced' }]);
  });
});

describe('by inference', () => {
  test('marks the call for the next hop', async () => {
    const app = await service();
    const mark = await app.arm();
    await app.call('/before');
    const entry = await app.enter('/checkout', { mark });
    await app.call('/during');
    const result = await app.disarm();
    expect(sighted(result)).toEqual(['app GET /before: background']);
    expect(result.calls).toMatchObject([{ attribution: 'inferred', parentKey: keyOf(entry) }]);
    expect(app.received.map(({ headers }) => headers['heckler-execution'])).toEqual([
      undefined,
      `${mark};${result.calls[0].key}`,
    ]);
  });

  test.each([
    [LONG, 1],
    [0, 0],
  ])('with a settle window of %d ms takes %d call after the reply', async (settleMs, count) => {
    const app = await service();
    const mark = await app.arm(fixedWindow(settleMs));
    await (await app.enter('/checkout', { mark })).reply();
    await app.call('/mail');
    expect((await app.disarm()).calls).toHaveLength(count);
  });

  test.each([
    ['extends the window while a call that followed is in flight', LONG, 2],
    ['stops extending it at the hold limit', 0, 1],
  ])('%s', async (_, holdLimitMs, count) => {
    const app = await service({ handle: ({ url }, reply) => url === '/slow' || reply.end() });
    const mark = await app.arm({ ...fixedWindow(0), holdLimitMs });
    const entry = await app.enter('/checkout', { mark });
    app.call('/slow').catch(() => {});
    await until(() => app.received.length === 1);
    await entry.reply();
    await app.call('/next');
    expect((await app.disarm()).calls).toHaveLength(count);
  });

  test('lists a call as ambiguous while unmarked work is in flight too', async () => {
    const app = await service();
    const mark = await app.arm();
    await app.enter('/checkout', { mark });
    const check = await app.enter('/check', { from: 'other' });
    await app.call('/either');
    await check.reply();
    await app.call('/clear');
    const result = await app.disarm();
    expect(sighted(result)).toContain('app GET /either: ambiguous');
    expect(result.calls).toMatchObject([{ operation: 'GET /clear' }]);
  });

  test('passes over noise, in both directions, unless it is included', async () => {
    const app = await service();
    const mark = await app.arm({
      noise: [{ from: 'app', operation: 'GET /poll.*' }, { operation: 'GET /health' }],
      include: [{ operation: 'GET /poll/order' }],
    });
    await app.enter('/checkout', { mark });
    await app.enter('/health', { from: 'other' });
    for (const path of ['/poll', '/poll', '/poll/order']) await app.call(path);
    const { calls, tally } = await app.disarm();
    expect(calls).toMatchObject([{ operation: 'GET /poll/order' }]);
    expect(tally.sightings).toMatchObject([
      { from: 'other', to: 'app', reason: 'noise', count: 1 },
      { from: 'app', to: 'dependency', reason: 'noise', count: 2 },
    ]);
  });

  describe('among several requests', () => {
    async function parentOf(app, ...call) {
      await app.call(...call);
      const { parentKey, parentUncertain } = (await app.disarm()).calls.at(-1);
      return [parentKey, parentUncertain];
    }

    test('prefers one in flight to one that is settling', async () => {
      const app = await service();
      const mark = await app.arm({ settleMs: LONG });
      const open = await app.enter('/open', { mark });
      await (await app.enter('/done', { mark })).reply();
      expect(await parentOf(app, '/done')).toEqual([keyOf(open), undefined]);
    });

    test('prefers the deepest when a call comes back into the service', async () => {
      const app = await service({ handle: ({ url }, reply) => url === '/out' || reply.end() });
      const mark = await app.arm();
      await app.enter('/outer', { mark });
      app.call('/out').catch(() => {});
      const { headers } = await until(() => app.received[0]);
      const inner = await app.enter('/inner', {
        from: 'other',
        mark: `${headers['heckler-execution']}/back`,
      });
      expect(await parentOf(app, '/outer')).toEqual([keyOf(inner), undefined]);
    });

    test('prefers the one whose values reappear', async () => {
      const app = await service();
      const mark = await app.arm();
      const entries = [];
      for (const seat of ['A1', 'B2', 'C3']) {
        entries.push(await app.enter('/book', { mark, body: JSON.stringify({ seat }) }));
      }
      expect(await parentOf(app, '/hold', {}, 'place=B2')).toEqual([keyOf(entries[1]), undefined]);
    });

    test('says so when it has to guess', async () => {
      const app = await service();
      const mark = await app.arm();
      const first = await app.enter('/a', { mark });
      await app.enter('/b', { mark });
      expect(await parentOf(app, '/c')).toEqual([keyOf(first), true]);
    });
  });
});

describe('the address book', () => {
  const peers = { entry: { address: '10.0.0.9' }, out: { address: '::ffff:10.0.0.2', port: 80 } };

  test('names peers afresh at each arming', async () => {
    const app = await service({ peers });
    const mark = await app.arm({ addresses: { '10.0.0.2': 'pay', '10.0.0.9': 'gateway' } });
    await app.enter('/checkout', { mark: `${mark};k1` });
    await app.call('/charge');
    expect((await app.disarm()).calls).toMatchObject([{ from: 'app', to: 'pay' }]);
  });

  test('makes any other callee an outside host, which never sees the mark', async () => {
    const app = await service({ peers });
    const entry = await app.enter('/checkout', { mark: await app.arm() });
    await app.call('/charge', { host: 'API.example.com', 'heckler-execution': entry.mark });
    await app.call('/stale', { 'heckler-execution': 'earlier;k1' });
    expect((await app.disarm()).calls).toMatchObject([{ to: 'api.example.com:80', outside: true }]);
    expect(JSON.stringify(app.received)).not.toContain('heckler');
  });
});

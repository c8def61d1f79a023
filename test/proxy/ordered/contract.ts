// What SMTP, Redis and PostgreSQL must all do. Each suite supplies a real client and server.
import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { FAULTS, parseFault } from '../../../wire/faults';
import { until } from '../../support/heckler';
import { dial, listen, proxied, writeSplit } from '../../support/proxied';

/** For each fault: how often the work is done, what the client sees, and how the call ends. */
const EXPECTED = {
  error: [0, 'error', 'replied'],
  outage: [0, 'error', 'replied'],
  reset: [0, 'cut', 'reset'],
  timeout: [0, 'cut', 'hold-limit'],
  'reply-lost': [1, 'cut', 'reset'],
  'reply-timeout': [1, 'cut', 'hold-limit'],
  'reply-error': [1, 'error', 'replied'],
  truncate: [1, 'cut', 'reset'],
  delay: [1, 'success', 'replied'],
  overtaken: [1, 'success', 'replied'],
};

let names = 0;
export const uniqueName = () => `name${++names}`;

/**
 * `connect(port)` gives a client with `write(name)` and `close()`. `write` makes one call that
 * `operation` matches, and resolves to `success`, `cut` or the code of an error. `timesDone(name)`
 * asks the server directly.
 */
export function testFaults({ protocol, port, operation, connect, timesDone, codes, success }) {
  const faults = FAULTS.filter(({ name }) => parseFault(name).appliesTo(protocol));
  const start = async (settings) => {
    const stack = await proxied(port());
    // The connection is older than the execution, as a pool's are.
    const client = await connect(stack.port);
    await stack.arm({ protocol, operation, ...settings });
    return { stack, client, name: uniqueName() };
  };

  test.each(faults.map(({ name }) => name).filter((name) => name !== 'crash'))(
    '%s, at both ends',
    async (fault) => {
      const [times, seen, ending] = EXPECTED[fault];
      const { stack, client, name } = await start({
        fault: fault === 'delay' ? 'delay:20' : fault,
        holdLimitMs: 20,
      });
      expect(await client.write(name)).toBe(seen === 'error' ? codes[0] : seen);
      await client.close();
      const { calls, fired } = await stack.disarm();
      expect(fired).toEqual(['faulted']);
      const call = calls.find((call) => call.fault);
      expect(call.ending).toBe(ending);
      expect(call.reply?.result).toBe(times === 1 ? success : undefined);
      expect(call.substitute?.result).toBe(seen === 'error' ? codes[0] : undefined);
      expect(await timesDone(name)).toBe(times);
    },
  );

  test('crash has the work done, and the caller killed before it hears of that', async () => {
    const { stack, client, name } = await start({ fault: 'crash', holdLimitMs: 600_000 });
    let heard;
    const written = client.write(name).then((result) => (heard = result));
    await until(() => stack.notices.some(({ type }) => type === 'crash'));
    expect([await timesDone(name), heard]).toEqual([1, undefined]);
    expect((await stack.disarm()).fired).toEqual(['faulted']);
    await written;
    await client.close();
  });

  test.each(['error', 'reply-error'])('%s takes a code, and the client can go on', async (kind) => {
    const fault = `${kind}:${codes[1]}`;
    const { client, name } = await start({ fault });
    expect([await client.write(name), await client.write(name)]).toEqual([codes[1], 'success']);
    await client.close();
    expect(await timesDone(name)).toBe(parseFault(fault).interference.deliveries + 1);
  });

  test.each(['timeout', 'reply-timeout', 'delay:600000'])(
    '%s ends when the caller gives up',
    async (fault) => {
      const { stack, client, name } = await start({ fault, holdLimitMs: 600_000 });
      void client.write(name);
      await stack.holding();
      await client.close();
      await until(() => stack.records.some((call) => call.fault));
      expect(stack.records.find((call) => call.fault).ending).toBe('abandoned');
    },
  );

  test('a hold ends with its execution, and keeps the real reply as evidence', async () => {
    const { stack, client, name } = await start({ fault: 'reply-timeout' });
    const seen = client.write(name);
    await stack.holding();
    const { calls } = await stack.disarm();
    expect(await seen).toBe('cut');
    await client.close();
    expect(calls.at(-1)).toMatchObject({ ending: 'unfinished', reply: { result: success } });
  });

  test('numbered calls stay whole while faults are switched on and off', async () => {
    const { stack, client } = await start({});
    const sent = [];
    let toggling = true;
    const sending = (async () => {
      while (toggling) {
        const name = uniqueName();
        sent.push([name, await client.write(name)]);
      }
    })();
    for (const fault of ['error', 'delay:1', 'error', 'delay:1']) {
      await stack.arm({ protocol, operation, fault, occurrence: 2 });
      await until(async () => (await stack.status()).fired.length > 0);
      await stack.disarm();
    }
    toggling = false;
    await sending;
    await client.close();
    expect(sent.filter(([, seen]) => seen !== 'success').map(([, seen]) => seen)).toEqual([
      codes[0],
      codes[0],
    ]);
    for (const [name, seen] of sent) expect(await timesDone(name)).toBe(+(seen === 'success'));
  });
}

/** Everything that a socket receives, once its peer has finished. */
export function received(socket) {
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(Buffer.from(chunk)));
  return new Promise((resolve) => {
    const done = () => resolve(Buffer.concat(chunks).toString('latin1'));
    socket.on('end', done).on('close', done);
  });
}

/** Plays both ends of `[speaker, latin1 text]` turns through a sidecar. */
export async function play(script, seed) {
  const server = createServer({ allowHalfOpen: true, noDelay: true });
  const port = await listen(server);
  const accepted = once(server, 'connection');
  const stack = await proxied(port);
  await stack.arm();
  const ends = { client: await dial(stack.port), server: (await accepted)[0] };
  const heard = { client: '', server: '' };
  const said = { client: '', server: '' };
  for (const [name, socket] of Object.entries(ends)) {
    socket.setEncoding('latin1').on('data', (text) => (heard[name] += text));
  }
  for (const [speaker, text] of script) {
    const listener = speaker === 'client' ? 'server' : 'client';
    said[listener] += text;
    await writeSplit(ends[speaker], Buffer.from(text, 'latin1'), seed, seed ? 24 : 1 << 20);
    while (heard[listener].length < said[listener].length) await once(ends[listener], 'data');
  }
  expect(heard).toEqual(said);
  return { stack, ends };
}

export const essence = (calls) =>
  calls.map(({ operation, request, reply }) => [
    operation,
    JSON.parse(request.body),
    reply?.result,
  ]);

/**
 * `script` is a well-formed conversation for `play`. `upload(size)` gives the turns before a request
 * with that much data, and the start of the request.
 */
export function testParsing({ script, calls, upload }) {
  test('a slow server slows a long request down', async () => {
    const piece = Buffer.alloc(1 << 20, 'x');
    const [turns, start] = upload(96 * piece.length);
    const { ends } = await play(turns);
    ends.server.removeAllListeners('data');
    ends.client.write(start, 'latin1');
    let [sent, arrived, backlog] = [0, 0, 0];
    ends.server.on('data', ({ length }) => {
      arrived += length;
      setTimeout(() => ends.server.resume(), 1);
      ends.server.pause();
    });
    for (; sent < 96 * piece.length; sent += piece.length) {
      await new Promise((resolve) => ends.client.write(piece, resolve));
      backlog = Math.max(backlog, sent - arrived);
    }
    // Less than this is in the kernel's buffers.
    expect(backlog).toBeLessThan(48 * piece.length);
  });

  test('bytes split anywhere give the same calls and the same bytes', () =>
    fc.assert(
      fc.asyncProperty(fc.integer({ min: 1 }), async (seed) => {
        const played = await (await play(script, seed)).stack.disarm();
        expect(essence(played.calls)).toEqual(calls);
        expect(played.tally.blindSpots).toEqual([]);
      }),
      { seed: 1, numRuns: 12 },
    ));

  test('damaged bytes from either end are relayed whole', async () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(255)), { minLength: 1 });
    const server = createServer({ allowHalfOpen: true });
    const stack = await proxied(await listen(server));
    await stack.arm();
    const property = fc.asyncProperty(damage, async (changes) => {
      const turns = script.map(([speaker, text]) => [speaker, Buffer.from(text, 'latin1')]);
      for (const [turn, at, byte] of changes) {
        const [, bytes] = turns[1 + (turn % (turns.length - 1))];
        bytes[at % bytes.length] = byte;
      }
      const accepted = once(server, 'connection');
      const ends = { client: await dial(stack.port), server: (await accepted)[0] };
      const heard = Promise.all([received(ends.server), received(ends.client)]);
      for (const [index, [speaker, bytes]] of turns.entries()) {
        await writeSplit(ends[speaker], bytes, 1, 1 << 20);
        if (index === 0) await once(ends[speaker === 'client' ? 'server' : 'client'], 'data');
      }
      Object.values(ends).forEach((socket) => socket.end());
      const said = (name) =>
        turns.flatMap(([speaker, bytes]) => (speaker === name ? bytes.toString('latin1') : []));
      expect(await heard).toEqual([said('client').join(''), said('server').join('')]);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
    const { tally } = await stack.disarm();
    expect(tally.blindSpots.map(({ reason }) => reason)).toContainEqual(
      expect.stringMatching(/^malformed /),
    );
    expect(tally.blindSpots.filter(({ reason }) => /^(unreadable|relay)/.test(reason))).toEqual([]);
  });
}

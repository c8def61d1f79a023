import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { fieldsByNumber } from '../../../proxy/protocols/http2/field-numbers';
import { dial, expectTransparent, listen, proxied } from '../../support/proxied';
import { mirror, post, serve, sessionTo } from './peers';

const PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n';
const SETTINGS = Buffer.of(0, 0, 0, 4, 0, 0, 0, 0, 0);
/** A frame's header, after its length. */
const GOAWAY = Buffer.of(7, 0, 0, 0, 0, 0);

describe('malformed HTTP/2', () => {
  test('frames of nonsense end their own connection only', async () => {
    const stack = await proxied(await serve(mirror), { sidecars: 2 });
    await stack.arm();
    const bystander = sessionTo(stack.port);
    const frame = fc
      .tuple(fc.nat(10), fc.nat(255), fc.nat(3), fc.uint8Array({ maxLength: 40 }))
      .map(([type, flags, id, payload]) => [
        0,
        0,
        payload.length,
        type,
        flags,
        0,
        0,
        0,
        id,
        ...payload,
      ]);
    // The HEADERS of `POST /` on stream 1.
    const headers = [0, 0, 6, 1, 4, 0, 0, 0, 1, 0x83, 0x86, 0x84, 1, 1, 97];
    const property = fc.asyncProperty(fc.array(frame, { maxLength: 6 }), async (frames) => {
      const socket = await dial(stack.port);
      socket.write(PREFACE);
      await once(socket, 'data');
      socket.end(Buffer.from([...SETTINGS, ...headers, ...frames.flat()]));
      await new Promise((resolve) =>
        socket.on('close', resolve).on('data', (bytes) => bytes.includes(GOAWAY) && resolve()),
      );
      socket.destroy();
      expect((await post(bystander, 'a')).code).toBe(0);
    });
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });

  test('a client that does not speak HTTP/2 is passed through and listed', async () => {
    const echo = createServer((socket) => socket.write(SETTINGS) && socket.pipe(socket));
    const almost = Buffer.from(PREFACE.replace('SM', 'XX'));
    const { result, tally } = await expectTransparent(await listen(echo), async (port) =>
      Buffer.concat(await (await dial(port)).end(almost).toArray()),
    );
    expect(result).toEqual(Buffer.concat([SETTINGS, almost]));
    expect(tally.blindSpots).toHaveLength(1);
  });

  test('any bytes decode to JSON or to nothing', () => {
    const property = fc.property(fc.uint8Array({ maxLength: 24 }), (bytes) => {
      const fields = fieldsByNumber(Buffer.from(bytes));
      expect(JSON.parse(JSON.stringify(fields))).toEqual(fields);
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});

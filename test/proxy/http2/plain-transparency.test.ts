import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { constants, createServer } from 'node:http2';
import { promisify } from 'node:util';
import { until } from '../../support/heckler';
import { expectTransparent, listen, proxied } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { closed, mirror, outcomeOf, post, respond, serve, sessionTo } from './peers';

const { NGHTTP2_CANCEL, NGHTTP2_ENHANCE_YOUR_CALM } = constants;
const run = async (...command) => (await promisify(execFile)(command[0], command.slice(1))).stdout;

describe('plain HTTP/2 through sidecars', () => {
  test('keeps paths, repeated fields, interim replies, trailers and bodiless replies', async () => {
    const { result, calls } = await expectTransparent(await serve(mirror), async (port) => {
      const session = sessionTo(port);
      return [
        await post(session, 'hello', {
          'x-hint': '1',
          'x-twice': ['a', 'b'],
          cookie: ['a=1', 'b=2'],
        }),
        await outcomeOf(session.request({ ':path': '//a/../%7e' })),
        await outcomeOf(session.request({ ':method': 'HEAD', ':path': '/' })),
        await outcomeOf(session.request({ ':path': '/status/204' })),
        await outcomeOf(session.request({ ':path': '/status/500', 'x-long': 'x'.repeat(40_000) })),
      ];
    });
    expect(result[0].heads).toHaveLength(3);
    expect(JSON.parse(result[0].body)).toMatchObject({ body: 'hello', trailers: { 'x-sum': '3' } });
    expect(
      calls.map((call) => `${call.protocol} ${call.operation} ${call.reply.result} ${call.ending}`),
    ).toEqual([
      'http POST /orders 200 replied',
      'http GET //a/../%7e 200 replied',
      'http HEAD / 200 replied',
      'http GET /status/204 204 replied',
      'http GET /status/500 500 replied',
    ]);
    expect(calls[0]).toMatchObject({ query: 'a=1', write: true, request: { body: 'hello' } });
    expect(calls[0].request.headers).toContainEqual(['cookie', '[redacted]']);
  });

  test('a reset keeps its code, and a cut body never looks whole, in either direction', async () => {
    let atServer;
    const port = await serve((stream) => (atServer = stream.pause()));
    const opened = async (session) => {
      atServer = null;
      const stream = session.request({ ':method': 'POST' }, { waitForTrailers: true });
      stream.on('error', () => {}).write('half');
      await until(() => atServer);
      return stream;
    };
    const { result, calls } = await expectTransparent(port, async (port) => {
      const session = sessionTo(port);
      const upload = await opened(session);
      let endedInOrder = false;
      atServer.on('end', () => (endedInOrder = !atServer.destroyed)).resume();
      upload.close(NGHTTP2_CANCEL);
      await closed(atServer);
      const cancelled = [atServer.rstCode, endedInOrder];

      const download = await opened(session);
      const outcome = outcomeOf(download);
      respond(atServer, {}, { waitForTrailers: true });
      atServer.write('half', () => atServer.close(NGHTTP2_ENHANCE_YOUR_CALM));
      const { body, code } = await outcome;
      return [...cancelled, body, code];
    });
    expect(result).toEqual([NGHTTP2_CANCEL, false, 'half', NGHTTP2_ENHANCE_YOUR_CALM]);
    expect(calls.map(({ ending }) => ending)).toEqual(['abandoned', 'reset']);
  });

  test('an early reply stops an upload', async () => {
    const port = await serve((stream) => (respond(stream, { ':status': 413 }), stream.end('no')));
    const { result } = await expectTransparent(port, async (port) => {
      const stream = sessionTo(port).request({ ':method': 'POST' });
      stream.write('and more to come');
      return outcomeOf(stream);
    });
    expect(result).toEqual({ heads: [':status 413'], body: 'no', code: 0 });
  });

  test('GOAWAY arrives with its code and its reason', async () => {
    const port = await serve(({ session }) =>
      session.goaway(NGHTTP2_ENHANCE_YOUR_CALM, 0, Buffer.from('too_many_pings')),
    );
    const { result } = await expectTransparent(port, async (port) => {
      const session = sessionTo(port);
      session.request().on('error', () => {});
      const [code, , reason] = await once(session, 'goaway');
      return [code, String(reason)];
    });
    expect(result).toEqual([NGHTTP2_ENHANCE_YOUR_CALM, 'too_many_pings']);
  });

  test.each(['destroy', 'resetAndDestroy'])(
    'a server that dies (%s) drops the connection',
    async (how) => {
      let socket;
      const server = createServer().on('connection', (accepted) => (socket = accepted));
      server.on('stream', (stream) => stream.on('error', () => {}) && socket[how]());
      const { result, calls } = await expectTransparent(await listen(server), async (port) => {
        const session = sessionTo(port);
        const [{ heads }] = await Promise.all([outcomeOf(session.request()), closed(session)]);
        return heads;
      });
      expect(result).toEqual([]);
      expect(calls).toMatchObject([{ ending: 'reset' }]);
    },
  );

  test('a reply survives a server that leaves at once, while its reader is slow', async () => {
    // More than the reader's window, and less than the sidecar's.
    const body = 'x'.repeat(200_000);
    let gone;
    const server = createServer().on('connection', (socket) => (gone = once(socket, 'finish')));
    server.on('stream', (stream) => {
      respond(stream, {});
      stream.end(body).session.close();
    });
    const stream = sessionTo((await proxied(await listen(server))).port).request();
    await once(stream, 'response');
    await gone;
    expect((await outcomeOf(stream)).body).toHaveLength(body.length);
  });

  test('a reader that stops holds the sender back, but not its neighbours', async () => {
    const chunk = Buffer.alloc(64 * 1024);
    let sent = 0;
    const port = await serve((stream, headers, ...rest) => {
      if (headers[':path'] !== '/flood') return mirror(stream, headers, ...rest);
      const pour = () => (++sent < 256 ? stream.write(chunk, pour) : stream.end(chunk));
      respond(stream, {});
      pour();
    });
    const stack = await proxied(port, { sidecars: 2 });
    await stack.arm();
    const session = sessionTo(stack.port);
    const flood = session.request({ ':path': '/flood' });
    for (let round = 0; round < 60; round++) expect((await post(session, 'a')).code).toBe(0);
    expect(sent).toBeLessThan(32);
    expect((await outcomeOf(flood)).body).toHaveLength(256 * chunk.length);
  });

  test('an event stream is not in flight for ever', async () => {
    const port = await serve((stream) => respond(stream, { 'content-type': 'text/event-stream' }));
    const stack = await proxied(port);
    await stack.arm();
    sessionTo(stack.port)
      .request()
      .on('error', () => {});
    expect(await stack.recorded()).toMatchObject([{ ending: 'replied', reply: { result: '200' } }]);
  });
});

describeWith(['curl', 'h2load'], 'HTTP/2 with other clients', () => {
  test('curl', async () => {
    const { result, calls } = await expectTransparent(await serve(mirror), (port) =>
      run(
        'curl',
        '-si',
        '--noproxy',
        '*',
        '--http2-prior-knowledge',
        '-d',
        'a=1',
        `http://127.0.0.1:${port}/x`,
      ),
    );
    expect(result).toMatch(/^HTTP\/2 200.*"body":"a=1"/s);
    expect(calls).toMatchObject([{ operation: 'POST /x' }]);
  });

  test('h2load', async () => {
    const { result, calls } = await expectTransparent(await serve(mirror), async (port) => {
      const output = await run(
        'h2load',
        '-n',
        '600',
        '-c',
        '3',
        '-m',
        '20',
        `http://127.0.0.1:${port}/`,
      );
      return output.match(/^(requests|status codes): .*/gm);
    });
    expect(result[0]).toContain('600 succeeded, 0 failed');
    expect(calls).toHaveLength(600);
  });
});

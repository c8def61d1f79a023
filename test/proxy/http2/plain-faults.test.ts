import { constants } from 'node:http2';
import { proxied } from '../../support/proxied';
import { post, respond, serve, sessionTo } from './peers';

describe('a fault on a plain HTTP/2 request', () => {
  const cut = { heads: [], code: constants.NGHTTP2_INTERNAL_ERROR };
  const head = (text) => [expect.stringContaining(text)];

  test.each([
    ['error:429', 0, { heads: head('retry-after 1'), body: 'slow down', code: 0 }],
    ['outage', 0, { heads: head(':status 503'), code: 0 }],
    ['reset', 0, cut],
    ['timeout', 0, cut],
    ['reply-lost', 1, cut],
    ['reply-timeout', 1, cut],
    ['reply-error:500', 1, { heads: head(':status 500'), code: 0 }],
    ['truncate', 1, { heads: head(':status 201'), body: '{"id":1,"', code: cut.code }],
    ['stall', 1, { heads: head(':status 201'), body: '{"id":1,"', code: cut.code }],
    ['corrupt', 1, { heads: head(':status 201'), body: '{"total":null}', code: 0 }],
    ['delay:20', 1, { body: '{"id":1,"total":5}', code: 0 }],
    ['duplicate', 2, { body: '{"id":2,"total":5}', code: 0 }],
  ])('%s reaches the server %i times', async (fault, times, expected) => {
    const bodies = [];
    const port = await serve((stream) =>
      stream.once('data', (body) => {
        respond(stream, { ':status': 201 });
        stream.end(JSON.stringify({ id: bodies.push(String(body)), total: 5 }));
      }),
    );
    const stack = await proxied(port);
    await stack.arm({ fault, holdLimitMs: 50, errorReplies: { 429: { body: 'slow down' } } });
    expect(await post(sessionTo(stack.port), 'order')).toMatchObject(expected);
    expect(bodies).toEqual(Array(times).fill('order'));
    expect((await stack.disarm()).fired).toEqual(['faulted']);
  });
});

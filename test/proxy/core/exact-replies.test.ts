import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { EXACT_REPLY_LIMIT } from '../../../wire/call';
import { proxied, Rig } from '../../support/proxied';
import { httpDependency } from '../../support/raw-http';
import { post, respond, serve, sessionTo } from '../http2/peers';
import { clientOf, protos, rpc, startTill } from '../http2/till';

const LONG = JSON.stringify({ filler: 'x'.repeat(200_000), password: 'hunter2' });
const bodyOf = ({ exactReply }) => Buffer.from(exactReply.body, 'base64').toString();

/** The records of the entry requests that `send` makes to the server at `port`. */
async function entriesOf(port, send, settings = {}) {
  const rig = new Rig();
  const entry = await rig.through('app', 'inbound', port, { service: null });
  await rig.arm({ assumeMarked: true, ...settings });
  await send(entry);
  return (await rig.disarm()).entries;
}

const download = async (port, path = '') =>
  (await fetch(`http://127.0.0.1:${port}/${path}`)).arrayBuffer();

test('an HTTP/1.1 reply is given whole, decoded and unredacted, beside the usual evidence', async () => {
  const { port } = await httpDependency((_, response) =>
    response
      .writeHead(200, { 'Content-Encoding': 'gzip', 'Set-Cookie': 'id=secret' })
      .end(gzipSync(LONG)),
  );
  const [entry] = await entriesOf(port, download);
  expect(bodyOf(entry)).toBe(LONG);
  expect(entry.exactReply.headers).toContainEqual(['Set-Cookie', 'id=secret']);
  expect(entry.exactReply.restDigest).toBeUndefined();
  expect(JSON.stringify(entry.reply)).not.toMatch(/hunter2|id=secret/);
  expect(entry.reply.truncated).toBe(true);
});

test('so is an HTTP/2 reply', async () => {
  const port = await serve((stream) => {
    respond(stream.resume(), { ':status': 200 });
    stream.end(LONG);
  });
  const [entry] = await entriesOf(port, (entry) => post(sessionTo(entry), ''));
  expect(bodyOf(entry)).toBe(LONG);
});

test('an RPC gives its message as JSON', async () => {
  const item = { sku: 'A'.repeat(100_000), count: 2 };
  const send = (entry) => rpc(clientOf(entry), 'Charge', item);
  const [entry] = await entriesOf((await startTill()).port, send, { protos });
  expect(JSON.parse(bodyOf(entry))).toEqual(item);
});

test('replies that differ only past the limit differ in their digests', async () => {
  const start = randomBytes(EXACT_REPLY_LIMIT);
  const { port } = await httpDependency(({ url }, response) =>
    response.end(Buffer.concat([start, Buffer.from(url)])),
  );
  const entries = await entriesOf(port, async (entry) => {
    for (const path of ['a', 'a', 'b']) await download(entry, path);
  });
  const [first, same, other] = entries.map(({ exactReply }) => exactReply);
  expect(Buffer.from(first.body, 'base64').equals(start)).toBe(true);
  expect(same.restDigest).toBe(first.restDigest);
  expect(other.restDigest).not.toBe(first.restDigest);
});

test('only an entry request has one', async () => {
  const { port } = await httpDependency();
  expect((await entriesOf(port, download))[0]).toHaveProperty('exactReply');
  const stack = await proxied(port);
  await stack.arm();
  await download(stack.port);
  expect((await stack.disarm()).calls[0]).not.toHaveProperty('exactReply');
});

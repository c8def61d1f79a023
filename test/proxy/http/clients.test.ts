import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { WebSocket } from 'undici';
import { scratch } from '../../support/heckler';
import { expectTransparent, listen } from '../../support/proxied';
import { describeWith, python } from '../../support/requires';

const run = async (program, args) => (await promisify(execFile)(program, args)).stdout;

/** Answers with all that it received, but for the mark and the port, which differ by design. */
function mirror() {
  return createServer((request, response) => {
    const digest = createHash('sha256');
    request.on('data', (chunk) => digest.update(chunk));
    request.on('end', () => {
      const fields = request.rawHeaders
        .flatMap((name, at, all) => (at % 2 ? [] : [`${name}: ${all[at + 1]}`]))
        .filter((field) => !/^(host|heckler-execution):/i.test(field));
      const seen = JSON.stringify([request.method, request.url, fields, digest.digest('hex')]);
      response.sendDate = false;
      response.setHeader('Set-Cookie', ['a=1', 'b=2']);
      if (request.url === '/moved') response.writeHead(307, { Location: '/here' });
      if (request.url === '/gzip') response.setHeader('Content-Encoding', 'gzip');
      response.write(request.url === '/gzip' ? gzipSync(seen) : seen);
      response.end();
    });
  });
}

describeWith(['curl'], 'curl', () => {
  test('sees the same with uploads, redirects, compression, HEAD and HTTP/1.0', async () => {
    const file = join(scratch(), 'upload');
    writeFileSync(file, randomBytes(3_000_000));
    const { calls } = await expectTransparent(await listen(mirror()), (port) => {
      const transfers = [
        ['//a/../b?x=%20', '--path-as-is'],
        ['/upload', '--upload-file', file],
        ['/chunks', '--data-binary', `@${file}`, '--header', 'Transfer-Encoding: chunked'],
        ['/moved', '--location', '--data', 'a=1'],
        ['/gzip', '--compressed'],
        ['/head', '--head'],
        ['/old', '--http1.0'],
      ];
      const args = transfers.flatMap(([path, ...options]) => [
        ...['--next', '--silent', '--include', '--noproxy', '*', ...options],
        ...['--write-out', '%{num_connects} connects\n', `http://127.0.0.1:${port}${path}`],
      ]);
      return run('curl', args.slice(1));
    });
    expect(calls.map((call) => `${call.operation} ${call.reply.result}`)).toEqual([
      'GET //a/../b 200',
      'PUT /upload 200',
      'POST /chunks 200',
      'POST /moved 307',
      'POST /here 200',
      'GET /gzip 200',
      'HEAD /head 200',
      'GET /old 200',
    ]);
  });
});

describeWith(['python:requests'], "Python's requests", () => {
  const script = `
import requests, sys
base, session = 'http://127.0.0.1:' + sys.argv[1], requests.Session()
session.trust_env = False
for reply in [
    session.get(base + '/a', params={'q': 'caf\\u00e9'}),
    session.post(base + '/json', json={'n': 1}),
    session.post(base + '/stream', data=(b'x' * 70000 for _ in range(5))),
    session.put(base + '/moved', data='again'),
    session.get(base + '/gzip'),
    session.head(base + '/head'),
]:
    print(reply.status_code, list(reply.raw.headers.items()), reply.text)`;

  test('sees the same over one session', async () => {
    const { calls } = await expectTransparent(await listen(mirror()), (port) =>
      run(python, ['-c', script, String(port)]),
    );
    expect(calls.map((call) => call.write)).toEqual([false, true, true, true, true, false, false]);
  });
});

describeWith(['h2load'], 'h2load', () => {
  test('gets every reply to pipelined HTTP/1.1 requests, and each is recorded', async () => {
    const { calls, result } = await expectTransparent(await listen(mirror()), async (port) => {
      const options = ['--h1', '--requests=1000', '--clients=8', '--max-concurrent-streams=5'];
      const output = await run('h2load', [...options, `http://127.0.0.1:${port}/`]);
      return output.match(/^(requests|status codes|traffic):.*/gm);
    });
    expect(result[0]).toContain('1000 succeeded');
    expect(calls.filter((call) => call.ending === 'replied')).toHaveLength(1000);
  });
});

test('a WebSocket client talks and closes as it does direct', async () => {
  const server = createServer().on('upgrade', (request, socket) => {
    // RFC 6455 §4.2.2, and §5.2 for the short masked frames that are echoed.
    const key = `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    socket.write('HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n');
    socket.write(`Connection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
    socket.on('data', (frame) => {
      const payload = frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]);
      socket.write(Buffer.from([frame[0], payload.length, ...payload]));
      if (frame[0] === 0x88) socket.end();
    });
  });
  const { result, calls } = await expectTransparent(await listen(server), async (port) => {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/chat`);
    await once(socket, 'open');
    const heard = [];
    for (const text of ['one', 'two']) {
      socket.send(text);
      heard.push((await once(socket, 'message'))[0].data);
    }
    socket.close(1000);
    const [{ code, wasClean }] = await once(socket, 'close');
    return { heard, code, wasClean };
  });
  expect(result).toEqual({ heard: ['one', 'two'], code: 1000, wasClean: true });
  expect(calls).toMatchObject([{ operation: 'GET /chat', reply: { result: '101' } }]);
});

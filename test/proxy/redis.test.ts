import { once } from 'node:events';
import Redis from 'ioredis';
import { until } from '../support/heckler';
import { kept } from '../support/kept';
import { dial, expectTransparent, proxied } from '../support/proxied';
import { describeWith } from '../support/requires';
import { received, testFaults, testParsing, uniqueName } from './ordered/contract';
import { output, runPython } from './ordered/programs';
import { startRedis } from './ordered/servers';

const codeOf = (error) => (error.name === 'ReplyError' ? error.message.split(' ')[0] : 'cut');
const outcome = (reply) => reply.then(() => 'success', codeOf);
const resp = (...commands) =>
  commands
    .map((command) => command.split(' '))
    .map(
      (words) =>
        `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`,
    )
    .join('');

const clients = [];
async function open(port) {
  const client = new Redis({ port, host: '127.0.0.1', retryStrategy: null }).on('error', () => {});
  await once(client, 'ready');
  clients.push(client);
  return client;
}

/** Sends everything at once, and gives all that the server says until it hangs up. */
async function converse(port, text) {
  const socket = await dial(port);
  socket.write(text + resp('QUIT'));
  return received(socket);
}

describeWith(['redis-server'], 'Redis', () => {
  let server;
  let direct;
  beforeAll(async () => {
    server = await startRedis();
    direct = await open(server.port);
  });
  afterEach(() => clients.splice(1).forEach((client) => client.disconnect()));
  afterAll(() => direct.quit().then(server.stop));

  const timesDone = async (name) => Number(await direct.get(name));
  const emptied = () => direct.flushall().then(() => server.port);
  const armed = async (fault, operation, settings) => {
    const stack = await proxied(server.port);
    await stack.arm({ fault, protocol: 'redis', operation, ...settings });
    return stack;
  };

  describe.each([
    ['INCR', (client, name) => client.incr(name)],
    ['EXEC', (client, name) => client.multi().incr(name).get(name).exec()],
  ])('faults on %s', (command, write) => {
    testFaults({
      protocol: 'redis',
      port: () => server.port,
      operation: `${command} name\\d+`,
      async connect(port) {
        const client = await open(port);
        return { write: (name) => outcome(write(client, name)), close: () => client.disconnect() };
      },
      timesDone,
      codes: ['ERR', 'OOM'],
      success: 'OK',
    });
  });

  test.each([
    ['error', ':1\r\n-ERR Insufficient memory\r\n:2\r\n+OK\r\n', 2],
    ['reply-error', ':1\r\n-ERR Insufficient memory\r\n:3\r\n+OK\r\n', 3],
    ['delay:20', ':1\r\n:2\r\n:3\r\n+OK\r\n', 3],
    ['reset', ':1\r\n', 1],
    ['reply-lost', ':1\r\n', 2],
    ['truncate', ':1\r\n:2', 2],
  ])('%s in the middle of a pipeline keeps replies in order', async (fault, replies, times) => {
    const stack = await armed(fault, 'INCR .*', { occurrence: 2 });
    const name = uniqueName();
    expect(await converse(stack.port, resp(`INCR ${name}`).repeat(3))).toBe(replies);
    expect(await timesDone(name)).toBe(times);
  });

  test('a refused command that is too long to keep never arrives', async () => {
    const client = await open((await armed('error', 'SET .*')).port);
    expect(await outcome(client.set('long', 'x'.repeat(1 << 20)))).toBe('ERR');
    expect(await client.exists('long')).toBe(0);
  });

  test('a blocking command stops being in flight, and still gets its reply', async () => {
    const stack = await armed('reply-lost', 'BLPOP .*');
    const popped = (await open(stack.port)).blpop('jobs', 0);
    expect(await stack.recorded()).toMatchObject([{ reply: { result: 'BLOCKED' } }]);
    await direct.rpush('jobs', 'one');
    expect(await popped).toEqual(['jobs', 'one']);
    expect((await stack.disarm()).fired).toEqual([]);
  });

  test('a push does not pass for the reply that a fault is waiting for', async () => {
    const stack = await armed('reply-error', 'BLPOP .*');
    const socket = await dial(stack.port);
    const heard = received(socket);
    socket.write(resp('HELLO 3', 'SUBSCRIBE news', 'BLPOP jobs 0', 'QUIT'));
    await until(async () => (await direct.info('clients')).includes('blocked_clients:1'));
    await direct.multi().publish('news', 'hello').rpush('jobs', 'one').exec();
    expect(await heard).toMatch(/hello\r\n-ERR Insufficient memory\r\n\+OK\r\n$/);
  });

  test('ioredis: the same results, and calls without pings or secrets', async () => {
    const { calls } = await expectTransparent(emptied, async (port) => {
      const [client, subscriber] = [await open(port), await open(port)];
      await subscriber.subscribe('news', 'sport');
      const message = once(subscriber, 'message');
      const results = [
        await client.ping(),
        await client.hset('user:17', 'name', 'Zoë', 'password', 'hunter2'),
        await client.hgetall('user:17'),
        await client.hget('user:17', 'password'),
        await client.setex('reset-token:17', 60, 'hunter2'),
        await client.multi().incr('a').incr('user:17').exec(),
        await client.eval('return {KEYS[1], {1, 2}}', 1, 'cart:17'),
        await client.set('long', 'x'.repeat(300_000)),
        await client.get('long'),
        await client.lpop('a').catch(codeOf),
        await client.publish('news', 'hello'),
        await message,
        await subscriber.unsubscribe(),
      ];
      return JSON.stringify(results);
    });
    expect(calls.map(({ operation, write, reply }) => [operation, write, reply.result])).toEqual([
      ['SUBSCRIBE news', false, 'OK'],
      ['HSET user:17', true, 'OK'],
      ['HGETALL user:17', false, 'OK'],
      ['HGET user:17', false, 'OK'],
      ['SETEX reset-token:[redacted]', true, 'OK'],
      ['EXEC a', true, 'OK'],
      ['EVAL cart:17', true, 'OK'],
      ['SET long', true, 'OK'],
      ['GET long', false, 'OK'],
      ['LPOP a', true, 'WRONGTYPE'],
      ['PUBLISH news', true, 'OK'],
      ['deliver a message on news', false, 'TAKEN'],
    ]);
    expect(JSON.parse(calls[2].reply.body).value).toEqual([
      'name',
      'Zoë',
      'password',
      '[redacted]',
    ]);
    expect(JSON.stringify(calls.map(kept))).not.toContain('hunter2');
  });

  test.each([2, 3])('RESP%i replies stay paired through subscriptions', async (version) => {
    const commands = resp(
      ...[`HELLO ${version}`, 'RPUSH list message news x', 'UNSUBSCRIBE', 'SUBSCRIBE a b'],
      ...['PSUBSCRIBE c*', 'SSUBSCRIBE d', 'PING', 'UNSUBSCRIBE', 'LRANGE list 0 -1', 'RESET'],
      ...['LRANGE list 0 -1', 'INCR list'],
    );
    const { calls } = await expectTransparent(emptied, async (port) =>
      (await converse(port, commands)).replace(/id\r\n:\d+/, ''),
    );
    expect(calls.map(({ reply }) => reply.result).join(' ')).toBe(
      `OK OK OK OK ${version === 2 ? 'ERR' : 'OK'} OK WRONGTYPE`,
    );
  });

  test('a connection that turns replies off is passed through and listed', async () => {
    const commands = resp('CLIENT REPLY SKIP', 'INCR a', 'INCR a');
    const { result, tally } = await expectTransparent(emptied, (port) => converse(port, commands));
    expect(result).toBe(':2\r\n+OK\r\n');
    expect(tally.blindSpots).toMatchObject([{ reason: 'Redis CLIENT REPLY' }]);
  });

  describeWith(['python:redis'], 'redis-py', () => {
    test('has the same transactions, locks and messages', async () => {
      const source = `
import redis
r = redis.Redis('127.0.0.1', port, db=1)
print(r.set('bytes', bytes(range(256))), r.get('bytes'), r.blpop('none', 0.01))
with r.pipeline() as p:
    p.watch('seat'); r.set('seat', 'taken'); p.multi(); p.set('seat', 'mine')
    try: p.execute()
    except redis.WatchError: print('conflict')
with r.lock('checkout'): print(r.get('seat'))
news = r.pubsub(); news.psubscribe('n*'); print(news.get_message(timeout=60))
print(r.publish('news', 'hello'), news.get_message(timeout=60))`;
      const { calls } = await expectTransparent(emptied, (port) => runPython(source, port));
      expect(calls.map(({ operation }) => operation)).toContain('EXEC seat');
    });
  });

  describeWith(['redis-benchmark'], 'redis-benchmark', () => {
    test('does the same work in pipelines', async () => {
      const { result, calls } = await expectTransparent(emptied, async (port) => {
        await output(
          'redis-benchmark',
          '-p',
          port,
          ...'-q -c 1 -P 10 -n 200 -t ping,incr,lpush,mset'.split(' '),
        );
        return [await direct.get('counter:__rand_int__'), await direct.llen('mylist')];
      });
      expect([result, calls.length]).toEqual([['200', 200], 600]);
    });
  });
});

describe('parsing', () => {
  testParsing({
    upload: (size) => [[['client', resp('PING')]], `*3\r\n$3\r\nSET\r\n$1\r\na\r\n$${size}\r\n`],
    script: [
      ['client', resp('AUTH hunter2')],
      ['server', '+OK\r\n'],
      ['client', `${resp('set a \r\n')}\r\n*0\r\nHGETALL "b c"\r\n${resp('GET d')}`],
      ['server', '+OK\r\n>2\r\n+invalidate\r\n*1\r\n$1\r\na\r\n'],
      ['server', '|1\r\n+ttl\r\n:3\r\n%2\r\n+a\r\n,1.5\r\n=5\r\ntxt:b\r\n~2\r\n_\r\n#t\r\n'],
      ['server', '!9\r\nLOADING x\r\n'],
      ['client', resp('MULTI', 'INCR e', 'GET f', 'EXEC')],
      ['server', '+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n:1\r\n$-1\r\n'],
    ],
    calls: [
      ['SET a', { args: ['SET', 'a', '\r\n'] }, 'OK'],
      ['HGETALL b c', { args: ['HGETALL', 'b c'] }, 'OK'],
      ['GET d', { args: ['GET', 'd'] }, 'LOADING'],
      ['EXEC e', { args: ['EXEC', ['INCR', 'e'], ['GET', 'f']] }, 'OK'],
    ],
  });
});

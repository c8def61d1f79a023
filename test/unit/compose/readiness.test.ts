import { mentions } from '../../../compose/project/mentions';
import { Consumers } from '../../../compose/stack/consumers';
import { parseSockets } from '../../../compose/stack/sockets';

test("a service's sockets are read from the kernel's tables, less its sidecar's", () => {
  const row = (local, remote, state, inode) =>
    `   0: ${local} ${remote} ${state} 00000000:00000000 00:00000000 00000000     0        0 ${inode} 1 0`;
  const none = '00000000:0000';
  const text = [
    '  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode',
    row('00000000:1F90', none, '0A', 1),
    row('0B00007F:A001', none, '0A', 2),
    row('00000000000000000000000001000000:0050', none, '0A', 3),
    row('00000000:3A99', none, '0A', 4),
    row('030012AC:C000', '020012AC:1628', '01', 5),
    row('030012AC:C001', '090012AC:18EB', '01', 6),
    row('030012AC:C002', '080012AC:18EB', '06', 0),
    row(`${'0'.repeat(32)}:C003`, '0000000000000000FFFF0000040012AC:1538', '01', 7),
    row(`${'0'.repeat(32)}:C004`, '000000FD000000000000000005000000:1538', '01', 8),
    'lrwx------ 1 root root 64 /proc/7/fd/20 -> socket:[4]',
    'lrwx------ 1 root root 64 /proc/7/fd/21 -> socket:[6]',
  ].join('\n');
  expect(parseSockets(text)).toEqual({
    listening: [8080],
    peers: ['172.18.0.2', '172.18.0.4', 'fd00::5'],
  });
});

test.each([
  [{ depends_on: { redis: {} } }, true],
  [{ environment: { URL: 'redis://:secret@redis:6379/0' } }, true],
  [{ command: ['worker', '--host=jobs'] }, true],
  [{ environment: { URL: 'redis://cache', redis: 'redis-old' } }, false],
])('%j mentions redis: %s', (definition, expected) => {
  const redis = { service: 'redis', definition: { networks: { back: { aliases: ['jobs'] } } } };
  expect(mentions({ service: 'worker', definition }, redis)).toBe(expected);
});

describe('waiting for a consumer', () => {
  const broker = { service: 'mq', isBroker: true, addresses: ['10.0.0.2'], readyAt: 20_000 };
  const database = { service: 'db', isBroker: false, addresses: ['10.0.0.3'], readyAt: 1000 };
  const worker = {
    name: 'worker',
    isWorker: true,
    startedAt: 0,
    peers: [],
    stores: [database, broker],
  };
  const web = { ...worker, name: 'web', isWorker: false };

  test('has no end while nobody uses the broker, and a database is no substitute', () => {
    const consumers = new Consumers();
    expect(consumers.awaitedStore({ ...worker, peers: ['10.0.0.3'] }, 9e6)).toBe('mq');
    expect(consumers.awaitedStore({ ...worker, peers: ['10.0.0.2'] }, 9e6)).toBeUndefined();
  });

  test('once another uses it, lasts as long again as the broker was late, and only once', () => {
    const consumers = new Consumers();
    consumers.awaitedStore({ ...web, peers: ['10.0.0.2'] }, 21_000);
    expect(consumers.awaitedStore(worker, 39_000)).toBe('mq');
    expect(consumers.awaitedStore(worker, 41_000)).toBeUndefined();
    expect(consumers.awaitedStore({ ...worker, startedAt: 50_000 }, 50_001)).toBeUndefined();
  });

  test('applies to a server only when its broker came after it', () => {
    expect(new Consumers().awaitedStore(web, 21_000)).toBe('mq');
    expect(new Consumers().awaitedStore({ ...web, startedAt: 25_000 }, 25_001)).toBeUndefined();
    expect(new Consumers().awaitedStore({ ...web, stores: [database] }, 1001)).toBeUndefined();
  });

  test('starts again when a worker that had connected is restarted', () => {
    const consumers = new Consumers();
    const jobs = { ...worker, stores: [database] };
    consumers.awaitedStore({ ...jobs, peers: ['10.0.0.3'] }, 2000);
    expect(consumers.awaitedStore({ ...jobs, startedAt: 60_000 }, 80_000)).toBe('db');
  });
});

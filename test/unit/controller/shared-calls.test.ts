import { shareCalls } from '../../../controller/analysis/suite/sharing';

const BOUND = {
  ...{ faults: ['error'], protocols: ['http'], maxFaults: 1, prune: true },
  ...{ services: [], operations: [] },
};

/** Each request is the entry's operation, and then those of the calls that it causes. */
function candidate(name, requests, { durationsMs = [100], storesRead = [], ...replies } = {}) {
  let time = 0;
  const call = (id, parent, operation) => ({
    ...{ id, parent, operation, protocol: 'http', discriminator: {}, occurrence: 1 },
    ...(parent ? { from: 'shop', to: 'db' } : { from: 'test', to: 'shop' }),
    ...{ result: '200', succeeded: true, write: !operation.startsWith('GET') },
    ...{ startMs: ++time, endMs: time },
  });
  const calls = requests.flatMap(([entry, ...caused], at) => [
    call(`${name}${at}`, null, entry),
    ...caused.map((operation, index) => call(`${name}${at}.${index}`, `${name}${at}`, operation)),
  ]);
  const { reply = '{}', varying = [] }: { reply?: string; varying?: string[] } = replies;
  const byCall = (value) => Object.fromEntries(calls.map(({ id }) => [id, value]));
  return {
    ...{ name, size: 1, storesRead, durationsMs, healthy: { calls, controls: null } },
    said: byCall({ reply: { result: '200', headers: [], body: reply } }),
    varying: byCall(varying),
  };
}

const ORDER = ['POST /order', 'POST /rows'];

/** The tests that fault the call of their first request themselves. */
const owners = (tests, bound = {}, retained = []) =>
  shareCalls(tests, { ...BOUND, ...bound }, retained)
    .filter(({ name, shared }) => !shared[`${name}0.0`])
    .map(({ name }) => name);

test('the test with the fewest calls takes a shared one', () => {
  const tests = [candidate('a', [ORDER, ['POST /rate', 'POST /stars']]), candidate('b', [ORDER])];
  expect(owners(tests)).toEqual(['b']);
  expect(shareCalls(tests, BOUND, [])[0].shared['a0.0']).toEqual({ test: 'b', call: 'b0.0' });
});

test('a call is not shared under another request, or among other writes', () => {
  const tests = [
    candidate('a', [ORDER]),
    candidate('b', [['POST /gift', 'POST /rows']]),
    candidate('c', [[...ORDER, 'POST /coupons']]),
    candidate('d', [[...ORDER, 'POST /rows']]),
  ];
  expect(owners(tests)).toEqual(['a', 'b', 'c', 'd']);
});

test('a call is shared, though another read beside it is not', () => {
  const tests = [candidate('a', [ORDER]), candidate('b', [[...ORDER, 'GET /zones']])];
  expect(Object.keys(shareCalls(tests, BOUND, [])[1].shared)).toEqual(['b0', 'b0.0']);
});

test.each([
  ['{"off":20,"at":"9:01"}', '{"off":20,"at":"9:07"}', 'body.at 0', ['a']],
  ['{"off":0,"at":"9:01"}', '{"off":20,"at":"9:07"}', 'body.at 0', ['a', 'b']],
  ['<p>at 9:01, 20 off</p>', '<p>at 9:07, 20 off</p>', 'body 3', ['a']],
  ['<p>at 9:01, 0 off</p>', '<p>at 9:07, 20 off</p>', 'body 3', ['a', 'b']],
])(
  'of the replies %s and %s, only what varies in one test may differ',
  (one, other, place, own) => {
    const tests = [
      candidate('a', [ORDER], { reply: one, varying: [place] }),
      candidate('b', [ORDER], { reply: other }),
    ];
    expect(owners(tests)).toEqual(own);
  },
);

test('a test that sends one request many times has the first three faulted', () => {
  const [{ shared }] = shareCalls([candidate('a', Array(5).fill(ORDER))], BOUND, []);
  expect(Object.keys(shared)).toEqual(['a3', 'a3.0', 'a4', 'a4.0']);
});

test('a test that reads the effect back is chosen, unless Heckler reads that store itself', () => {
  const tests = (options) => [
    candidate('a', [ORDER], options),
    candidate('b', [ORDER, ['GET /order', 'GET /rows']], options),
  ];
  expect(owners(tests({}))).toEqual(['b']);
  expect(owners(tests({ storesRead: ['db'] }))).toEqual(['a']);
});

test('a test that cleans up after itself is passed over', () => {
  const tests = [
    candidate('a', [ORDER, ['DELETE /order', 'DELETE /rows']]),
    candidate('b', [ORDER, ['POST /rate', 'POST /stars', 'POST /mail']]),
  ];
  expect(owners(tests)).toEqual(['b']);
});

test('a slow test is passed over, except by shards, which have to agree', () => {
  const tests = [candidate('a', [ORDER], { durationsMs: [5000, 5100] }), candidate('b', [ORDER])];
  expect(owners(tests)).toEqual(['b']);
  expect(owners(tests, { shard: { index: 1, count: 2 } })).toEqual(['a']);
});

test('once one test has proved slow, another that seems as slow need not be learned', () => {
  const tests = [
    candidate('a', [ORDER], { durationsMs: [5000, 5100] }),
    candidate('b', [ORDER], { durationsMs: [5000] }),
    candidate('c', [ORDER]),
  ];
  expect(owners(tests)).toEqual(['c']);
});

test.each([[[7000]], [[1500, 7000]], [[7000, 1500]], [[4000, 4500]]])(
  'a test that took %j ms on a busy machine keeps its calls',
  (durationsMs) => {
    const tests = [
      candidate('a', [ORDER], { durationsMs }),
      candidate('b', [ORDER], { durationsMs: [1400] }),
    ];
    expect(owners(tests)).toEqual(['a']);
  },
);

test('a call stays with the test of its retained case', () => {
  const tests = [candidate('a', [ORDER]), candidate('b', [ORDER])];
  const retained = [[{ kind: 'error', test: 'b', path: tests[1].healthy.calls }]];
  expect(owners(tests, {}, retained)).toEqual(['b']);
});

test('a call is not left to a test that would not fault it', () => {
  const tests = [candidate('a', [ORDER]), candidate('b', [ORDER])];
  tests[0].healthy.calls[1].poll = true;
  expect(owners(tests)).toContain('b');
});

test.each([{ prune: false }, { maxFaults: 2 }])('nothing is shared with %j', (bound) => {
  expect(owners([candidate('a', [ORDER]), candidate('b', [ORDER])], bound)).toEqual(['a', 'b']);
});

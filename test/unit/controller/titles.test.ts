import fc from 'fast-check';
import { harmSentence } from '../../../controller/analysis/wording/harm';
import { problemsOfTitle } from '../../support/titles';

const effect = (type, noun, rest = {}) => ({
  name: `db ${noun}`,
  noun,
  type,
  count: 1,
  source: 'store',
  ...rest,
});
const call = (type, to, operation, rest = {}) =>
  effect(type, `${operation} to ${to}`, {
    name: `${to} ${operation}`,
    source: 'call',
    leavesApp: true,
    ...rest,
  });
const changed = (path, value, usual) => ({ path, type: 'changed', value, usual });

const outcomeOf = (request, requestCount = 1) => ({
  requests: [{ request: 'shop POST /buy', got: 'success', reply: [], effects: [], ...request }],
  counts: [],
  requestCount,
});

const ERROR = { got: 'server-error', status: '503', failed: true, harm: 'half-done' };

test.each([
  [
    'Half done: the customer is charged $33.80 but told "The payment was declined", leaving payment (state "Declined" instead of "Settled").',
    {
      harm: 'half-done',
      failed: true,
      reply: [
        changed('body.data.pay', { errorCode: 'DECLINED', message: 'The payment was declined' }),
      ],
      effects: [
        effect('changed', 'payment', { changes: [changed('state', 'Declined', 'Settled')] }),
        call('remains', 'bank', 'POST /charges', { money: '$33.80' }),
      ],
    },
  ],
  [
    'Half done: the customer is charged and gets an error (503), with no order.',
    {
      ...ERROR,
      effects: [
        effect('missing', 'order'),
        call('remains', 'bank', 'POST /charges', { money: '3380' }),
      ],
    },
  ],
  [
    'Half done: POST /hooks to partner is sent, but the customer gets an error (503), with no listing.',
    {
      ...ERROR,
      effects: [effect('missing', 'listing'), call('remains', 'partner', 'POST /hooks')],
    },
  ],
  [
    'Wrong reply: the customer gets a success (200) instead of a refusal (403).',
    {
      harm: 'wrong-reply',
      status: '200',
      usualStatus: '403',
      reply: [{ path: 'body.error', type: 'absent' }],
    },
  ],
  [
    'Clean failure: the customer is sent back to /sign-in, and nothing is left behind.',
    {
      harm: 'clean-failure',
      failed: true,
      reply: [changed('headers.location', 'http://shop/sign-in?again=1', '/home')],
    },
  ],
  [
    'Half done: the customer gets an error (503), leaving file "photo.png" as if it had succeeded.',
    { ...ERROR, effects: [effect('remains', 'file', { label: 'photo.png' })] },
  ],
  [
    'Unknown: the customer gets an error (503), and Heckler cannot see what came of a write to till.',
    { ...ERROR, harm: 'unknown', effects: [effect('unread', 'something to till')] },
  ],
  [
    'Half done: mail "You were charged" is sent, but the customer gets an error (503), with no order.',
    {
      ...ERROR,
      effects: [
        effect('missing', 'order'),
        call('remains', 'mail', 'MAIL "You were charged"', { noun: 'mail "You were charged"' }),
      ],
    },
  ],
  [
    'Half done: the customer gets an error (503), leaving charge (state "declined" instead of "paid").',
    {
      ...ERROR,
      effects: [effect('changed', 'charge', { changes: [changed('state', 'declined', 'paid')] })],
    },
  ],
  [
    'Half done: the customer is charged and gets an error (503), with no order or address.',
    {
      ...ERROR,
      effects: [
        effect('missing', "update of the stock's count", { name: 'db stock (updated)' }),
        ...['order', 'address', 'line'].map((noun) => effect('missing', noun)),
        call('remains', 'bank', 'POST /charges'),
      ],
    },
  ],
  [
    'Silent loss: the customer gets a success, with no order or address.',
    {
      harm: 'silent-loss',
      effects: ['order', 'address', 'line', 'note'].map((noun) => effect('missing', noun)),
    },
  ],
  [
    'Silent loss: the customer gets a success (200 instead of 302), with no mail or comment.',
    {
      harm: 'silent-loss',
      status: '200',
      usualStatus: '302',
      reply: [{ path: 'headers.location', type: 'absent' }],
      effects: [
        effect('missing', 'comment'),
        call('missing', 'mail', 'MAIL', {
          noun: 'mail "Please look at a new comment on your post about the first swallow"',
        }),
      ],
    },
  ],
  [
    'Doubled: comment is stored twice, and the customer gets a success.',
    { harm: 'doubled', effects: [effect('doubled', 'comment')] },
  ],
  [
    'Silent loss: the customer gets a success, with no option "siteurl".',
    {
      harm: 'silent-loss',
      effects: [effect('missing', 'option', { which: { id: 105 }, label: 'siteurl' })],
    },
  ],
  [
    'Silent loss: the customer gets a success, with no write to orders.',
    { harm: 'silent-loss', effects: [call('missing', 'db', 'INSERT INTO "orders" VALUES (?)')] },
  ],
  [
    'Wrong reply: the customer gets a success, with "Delivery times" missing from the page.',
    {
      harm: 'wrong-reply',
      reply: [changed('body', '\n', '<li><a href="/d">Delivery times</a></li>')],
    },
  ],
  [
    'Wrong reply: the customer gets a success, with total 0 instead of 9.',
    {
      harm: 'wrong-reply',
      reply: [
        { path: 'cookies.sid', type: 'added' },
        changed('body', 'x', ''),
        changed('body.total', 0, 9),
      ],
    },
  ],
  [
    'Doubled: comment is stored twice when two requests come at once.',
    { harm: 'doubled', raced: true, effects: [effect('doubled', 'comment')] },
  ],
  [
    'Race: two requests at once both succeed, leaving post (slug "a" instead of "a-2").',
    {
      harm: 'race',
      raced: true,
      effects: [effect('changed', 'post', { changes: [changed('slug', 'a', 'a-2')] })],
    },
  ],
  [
    'Wrong reply: the customer gets a success, with other content.',
    { harm: 'wrong-reply', reply: [changed('body', '<h1>Oops</h1>', '<h1>Thanks</h1>')] },
  ],
])('%s', (title, request) => {
  expect(harmSentence(outcomeOf(request))).toBe(title);
});

test('an app that stays broken is not said to have left nothing behind', () => {
  const outcome = { ...outcomeOf({ ...ERROR, harm: 'clean-failure' }), notHealed: true };
  expect(harmSentence(outcome)).toBe(
    'Not healed: the app stays broken once the fault is over; the customer gets an error (503).',
  );
});

test('the bytes of a binary are not quoted', () => {
  const request = { harm: 'wrong-reply', reply: [changed('body', 'PK\u0003 9', 'PK\u0003 1')] };
  expect(harmSentence(outcomeOf(request))).toContain('with other content.');
});

test('a title that would read like another can name the only request of its test', () => {
  expect(harmSentence(outcomeOf({ ...ERROR, harm: 'clean-failure' }), 'routed')).toBe(
    'Clean failure: the customer gets an error (503) for POST /buy, and nothing is left behind.',
  );
});

test('a request goes by the name that its API gives it', () => {
  const request = { ...ERROR, harm: 'clean-failure', request: 'shop POST /graphql mutation Pay' };
  expect(harmSentence(outcomeOf(request, 3))).toContain('(503) for mutation Pay,');
});

test('whatever differs, a title is short and holds no data or markup', () => {
  const value = fc.oneof(
    fc.jsonValue(),
    fc.lorem({ maxCount: 30 }),
    fc.constant('<p>SELECT a FROM b</p>'),
  );
  const changes = fc.array(
    fc.record({
      path: fc.constantFrom('body', 'body.items[0].name', 'headers.location', 'cookies.sid'),
      type: fc.constantFrom(
        'changed',
        'absent',
        'added',
        'missing-item',
        'extra-item',
        'reordered',
      ),
      value,
      usual: value,
    }),
  );
  const effects = fc.array(
    fc.record({
      name: fc.constantFrom('bank POST /charges', 'db orders'),
      noun: fc.lorem({ maxCount: 12 }),
      type: fc.constantFrom(
        'missing',
        'doubled',
        'extra',
        'changed',
        'remains',
        'repeated',
        'unread',
      ),
      source: fc.constantFrom('store', 'call', 'observation'),
      count: fc.integer({ min: 1, max: 3 }),
      which: value,
      changes,
    }),
  );
  const request = fc.record({
    harm: fc.constantFrom('doubled', 'half-done', 'silent-loss', 'wrong-reply'),
    got: fc.constantFrom('success', 'server-error', 'waiting'),
    failed: fc.boolean(),
    reply: changes,
    effects,
  });
  fc.assert(
    fc.property(request, fc.constantFrom('brief', 'full'), (one, detail) => {
      expect(problemsOfTitle(harmSentence(outcomeOf(one, 2), detail))).toEqual([]);
    }),
    { seed: 25, numRuns: 300 },
  );
});

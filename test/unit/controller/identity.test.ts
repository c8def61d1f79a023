import fc from 'fast-check';
import { identify } from '../../../controller/analysis/identity/identify';
import { labelOf } from '../../../controller/analysis/identity/name';
import { learnNaming } from '../../../controller/analysis/identity/naming';
import { CallTree, targetsOf } from '../../../controller/analysis/identity/path';
import { contentOf } from '../../../wire/content';

const message = (body) => ({
  headers: [],
  body: body ? JSON.stringify(body) : '',
  size: 0,
  truncated: false,
});

/** An entry request and its calls, one after another unless `together`. */
function recordsOf(calls, { together = false } = {}) {
  const record = (
    {
      to = 'api',
      protocol = 'http',
      operation,
      query,
      body,
      reply,
      status = 200,
      under = 'entry',
      key,
    },
    index,
  ) => ({
    key: key ?? `k${index}`,
    parentKey: under,
    from: 'shop',
    to,
    protocol,
    operation,
    query,
    attribution: 'inferred',
    write: true,
    ending: 'replied',
    startedAt: 10 * index,
    endedAt: together ? 1000 : 10 * index + 5,
    request: message(body),
    reply: {
      ...message(reply),
      result: String(status),
      class: status < 400 ? 'success' : 'server-error',
    },
  });
  return [{ operation: 'POST /checkout', to: 'shop', key: 'entry', under: null }, ...calls].map(
    record,
  );
}

const namingOf = (first, second = first, templates = []) =>
  learnNaming(recordsOf(first), recordsOf(second), templates);
const named = (calls, naming, options) => identify(recordsOf(calls, options), naming).slice(1);
const labels = (calls, naming) => named(calls, naming).map(({ name }) => labelOf(name));
const treeOf = (calls, naming) =>
  new CallTree(
    identify(recordsOf(calls), naming).map(({ name, parent, hint }) => ({ ...name, parent, hint })),
  );

describe('volatile parts are recognised', () => {
  test.each([
    ['GET /orders/17', 'GET /orders/:id'],
    ['POST /payment_intents/pi_3f9a2c41/confirm', 'POST /payment_intents/:id/confirm'],
    ['GET /v2/users/7c9e6679-7425-40de-944b-e07fc1f90ae7/oauth2', 'GET /v2/users/:id/oauth2'],
    ['GET /reports/2026-01-31', 'GET /reports/:id'],
    ['GET /shipping_rates/base64', 'GET /shipping_rates/base64'],
  ])('by shape: %s', (operation, template) => {
    expect(labels([{ operation }], namingOf([]))).toEqual([template]);
  });

  test('by shape, in a Redis key', () => {
    expect(labels([{ protocol: 'redis', operation: 'GET cart:17:items' }], namingOf([]))).toEqual([
      'GET cart:{id}:items',
    ]);
  });

  test('by differing between two healthy runs, sparing what was the same in both', () => {
    const run = (name) => [{ operation: `GET /pets/${name}` }, { operation: 'GET /pets/all' }];
    expect(labels(run('spot'), namingOf(run('rex'), run('fido')))).toEqual([
      'GET /pets/:id',
      'GET /pets/all',
    ]);
  });

  test('by differing, even when a random slug happens to have no digit', () => {
    const run = (slug) => [{ operation: `GET /posts/${slug}` }];
    const naming = namingOf(run('k3xqa'), run('p9wzt'));
    expect(labels([...run('qwxzt'), ...run('search')], naming)).toEqual([
      'GET /posts/:id',
      'GET /posts/search',
    ]);
  });

  test('by having appeared in an earlier reply', () => {
    const calls = [
      { operation: 'GET /posts/hello' },
      { operation: 'POST /posts', reply: { slug: 'hello' } },
      { operation: 'PUT /posts/hello' },
    ];
    expect(labels(calls, namingOf([]))).toEqual([
      'GET /posts/hello',
      'POST /posts',
      'PUT /posts/:id',
    ]);
  });

  test('by a configured template', () => {
    expect(labels([{ operation: 'GET /users/ada' }], namingOf([], [], ['/users/:name']))).toEqual([
      'GET /users/:name',
    ]);
  });

  test("in a mail's recipient and subject", () => {
    const mail = (user, code) => [
      {
        protocol: 'smtp',
        operation: 'MAIL',
        body: { to: `${user}@example.com`, subject: `Order 17 is ${code}` },
      },
    ];
    expect(labels(mail('cc', 'ZZ'), namingOf(mail('aa', 'XX'), mail('bb', 'YY')))).toEqual([
      'MAIL "Order {id} is {id}" to {id}@example.com',
    ]);
  });

  test('in a subject whose random code only sometimes looks like an id', () => {
    const mail = (code) => [
      { protocol: 'smtp', operation: 'MAIL', body: { to: 'a@b.test', subject: `Order #${code}` } },
    ];
    const [digits, more, letters] = ['7KQ2MXB4TZ9R', 'P3XW8NDH5JQA', 'KQWMXBHTZPRD'];
    const named = (code) => [`MAIL "Order #${code}" to a@b.test`];
    for (const healthy of [more, 'XWNDHJQAPBCE']) {
      const naming = namingOf(mail(digits), mail(healthy));
      expect(labels(mail(letters), naming)).toEqual(named('{id}'));
      expect(labels(mail('failed'), naming)).toEqual(named('failed'));
    }
  });
});

test('a retry differs only in occurrence, whatever it adds to its body', () => {
  const first = { operation: 'POST /texts', body: { attempt: 1, text: 'hi' } };
  const calls = [
    { ...first, status: 503 },
    { ...first, body: { attempt: 2, text: 'hi again' } },
  ];
  for (const naming of [namingOf([first]), namingOf([])]) {
    expect(labels(calls, naming)).toEqual(['POST /texts', 'POST /texts #2']);
  }
});

test("a mail's target does not fit another whose subject goes on", () => {
  const subjects = ['Order 17 receipt', 'Order 17', 'Order 2026-01-31 10:00:00'];
  const mails = subjects.map((subject) => ({
    protocol: 'smtp',
    operation: 'MAIL',
    body: { to: 'ada@example.com', subject },
  }));
  const tree = treeOf(mails, namingOf(mails));
  const { content } = targetsOf([{ kind: 'reset', path: tree.pathTo(tree.calls[2]) }]).at(-1);
  expect(subjects.filter((subject) => new RegExp(content['body.subject']).test(subject))).toEqual(
    subjects.slice(1),
  );
});

test('one operation reached from two places has two identities', () => {
  const calls = [
    { operation: 'GET /a', key: 'a' },
    { operation: 'GET /rates', under: 'a' },
    { operation: 'GET /b', key: 'b' },
    { operation: 'GET /rates', under: 'b' },
  ];
  const [, underA, , underB] = named(calls, namingOf(calls)).map(({ name }) => name);
  expect(underA.id).not.toBe(underB.id);
  expect([underA.occurrence, underB.occurrence]).toEqual([1, 1]);
});

test('identical calls are indistinguishable when they overlap, but not in a loop', () => {
  const calls = [{ operation: 'GET /ping' }, { operation: 'GET /ping' }];
  const flags = (options) =>
    named(calls, namingOf(calls), options).map(({ indistinguishable }) => indistinguishable);
  expect(flags({ together: true })).toEqual([true, true]);
  expect(flags()).toEqual([false, false]);
});

test('a stored call is found again when a repair gives it a sibling, or takes one away', () => {
  const capture = { operation: 'POST /charges', body: { type: 'capture' } };
  const repaired = [{ operation: 'POST /charges', body: { type: 'authorise' } }, capture];
  const [before, after] = [[capture], repaired].map((calls) => treeOf(calls, namingOf(calls)));
  const [stored, wanted] = [before.calls.at(-1), after.calls.at(-1)];

  expect(stored.id).not.toBe(wanted.id);
  expect(after.rebind(before.pathTo(stored)).at(-1).id).toBe(wanted.id);
  expect(before.rebind(after.pathTo(wanted)).at(-1).id).toBe(stored.id);
  expect(before.get(before.rebind(after.pathTo(after.calls[1])).at(-1).id)).toBeUndefined();
});

test('ids are what earlier releases stored', () => {
  const calls = [{ operation: 'POST /charges/ch_12/capture' }];
  expect(identify(recordsOf(calls), namingOf(calls)).map(({ name }) => name.id)).toEqual([
    '96188c877e',
    '1dd2a3cfaf',
  ]);
});

describe('under fresh ids and any order of concurrent calls', () => {
  const hex = fc.stringMatching(/^[0-9a-f]{16}$/);
  const places = {
    path: (sku, fresh) => ({ operation: `GET /carts/${fresh}/items/${sku}` }),
    query: (sku, fresh) => ({
      operation: 'GET /quotes',
      query: new URLSearchParams({ nonce: fresh, cart: fresh, sku }).toString(),
    }),
    body: (sku, fresh) => ({ operation: 'POST /quotes', body: { cart: fresh, line: { sku } } }),
  };
  const scenes = fc
    .record({
      skus: fc.uniqueArray(fc.oneof(fc.stringMatching(/^[g-z.+(]{3,6}$/), fc.nat(99).map(String)), {
        minLength: 2,
        maxLength: 5,
      }),
      place: fc.constantFrom(...Object.values(places)),
      fresh: fc.uniqueArray(hex, { minLength: 3, maxLength: 3 }),
    })
    .chain(({ skus, place, fresh }) =>
      fc.tuple(
        ...fresh.map((id) =>
          fc
            .shuffledSubarray(skus, { minLength: skus.length })
            .map((order) => order.map((sku) => ({ sku, ...place(sku, id) }))),
        ),
      ),
    );

  test('each call keeps an id of its own', () => {
    fc.assert(
      fc.property(scenes, ([first, second, third]) => {
        const naming = namingOf(first, second);
        const idsOf = (calls) =>
          Object.fromEntries(
            named(calls, naming, { together: true }).map(({ name }, at) => [
              calls[at].sku,
              name.id,
            ]),
          );
        expect(idsOf(third)).toEqual(idsOf(first));
        expect(new Set(Object.values(idsOf(third))).size).toBe(third.length);
      }),
      { seed: 20, numRuns: 200 },
    );
  });

  test("a call's target fits that call in a later run, and no other", () => {
    fc.assert(
      fc.property(scenes, ([first, second, third]) => {
        const tree = treeOf(second, namingOf(first, second));
        const target = targetsOf([{ kind: 'reset', path: tree.pathTo(tree.calls[1]) }]).at(-1);
        const fits = (record) =>
          new RegExp(target.operation).test(record.operation) &&
          !target.except.some((pattern) => new RegExp(pattern).test(record.operation)) &&
          Object.entries(target.content).every(([field, pattern]) =>
            new RegExp(pattern).test(contentOf(record)[field] ?? ''),
          );
        expect(third.filter((call) => fits(recordsOf([call])[1])).map(({ sku }) => sku)).toEqual([
          second[0].sku,
        ]);
      }),
      { seed: 20, numRuns: 200 },
    );
  });
});

test('a target leaves out a sibling whose content its own template would match', () => {
  const logins = (name) =>
    ['admin', name].map((it) => ({
      operation: 'POST /login',
      body: { mail: `${it}@example.com` },
    }));
  const tree = treeOf(logins('k3x9a2c41f'), namingOf(logins('p9w7t1d52e'), logins('k3x9a2c41f')));
  const [admin, other] = tree.calls.slice(1).map((call) => {
    return targetsOf([{ kind: 'reset', path: tree.pathTo(call) }]).at(-1);
  });
  expect('admin@example.com').toMatch(new RegExp(other.content['body.mail']));
  expect([admin.exceptContent, other.exceptContent]).toEqual([undefined, [admin.content]]);
});

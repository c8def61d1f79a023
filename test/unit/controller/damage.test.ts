// Replies and records with volatile parts: damage to any one part is noticed, and nothing else is.
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { learnFrom, request, row, snapshot, timeOf } from './snapshots';

const DAY = 86_400_000;
const digest = (salt, encoding) => createHash('sha512').update(salt).digest(encoding);
const uuid = (salt) =>
  digest(salt, 'hex').replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-a$4-$5');
const iso = (ms) => new Date(ms).toISOString();
const LOST = ['', null, 'undefined', 'ERROR: not available'];

/** Each kind of part: its value in a run, given a salt that is its own, and the ways to damage it. */
const PARTS = {
  word: { value: () => 'paid', damages: [...LOST, 'declined', 'Paid', 'paid '] },
  price: { value: () => 12.5, damages: [null, 0, 25, 12.51, '12.5'] },
  flag: { value: () => true, damages: [null, false, 'true'] },
  code: { value: () => 'sku_8f3a91c2', damages: [...LOST, 'sku_8f3a91c3'] },
  fixedUuid: { value: () => uuid('fixed'), damages: [...LOST, uuid('other')] },
  bigInteger: { value: () => '9007199254740993', damages: ['9007199254740992'] },
  fixedDate: { value: () => '2031-01-01', damages: [...LOST, '2030-01-01', '2031-01-02'] },
  uuid: { value: uuid, damages: [...LOST, '00000000-0000-0000-0000-000000000000'] },
  hex: { value: (salt) => digest(salt, 'hex').slice(0, 24), damages: [...LOST, '0'.repeat(24)] },
  token: { value: (salt) => digest(salt, 'base64url').slice(0, 27), damages: [...LOST, 'abc'] },
  nonce: { value: (salt) => `${digest(salt, 'base64').slice(0, 22)}==`, damages: LOST },
  bcrypt: {
    value: (salt) => `$2b$10$${digest(salt, 'base64').slice(0, 53).replaceAll('+', '.')}`,
    damages: [...LOST, 'correct horse', `$2b$10$${'ab'.repeat(14)}`, `$2b$04$${'a'.repeat(53)}`],
  },
  prefixed: {
    value: (salt) => `ch_${digest(salt, 'base64').replace(/\W/g, '').slice(0, 24)}`,
    damages: [...LOST, 'ch_', 'ch_undefined'],
  },
  serial: { value: (_, run) => 1000 + run, damages: [null, 0, -1] },
  now: { value: (_, run) => iso(timeOf(run)), damages: [...LOST, iso(0), iso(timeOf(0) - DAY)] },
  epoch: { value: (_, run) => timeOf(run), damages: [null, 0, timeOf(0) - DAY] },
  expiry: {
    value: (_, run) => iso(timeOf(run) + 30 * DAY),
    damages: [...LOST, iso(timeOf(20)), iso(timeOf(20) + 60 * DAY)],
  },
  link: {
    value: (salt) => `/orders/${uuid(salt)}?step=done`,
    damages: [...LOST, '/orders/undefined?step=done', `/orders/${uuid('x')}?step=failed`],
  },
  page: {
    value: (salt, run) => `<p id="${digest(salt, 'hex').slice(0, 16)}">Order ${run + 7} sent</p>`,
    damages: ['', '<p id="0a1b2c3d4e5f6a7b">Order 27 lost</p>', '<p id="">Order 27 sent</p>'],
  },
};

const NAMES = ['name', 'state', 'value', 'data', 'ref', 'note', 'acct_1', 'acct_2'];
const { tree } = fc.letrec((tie) => ({
  part: fc.constantFrom(...Object.keys(PARTS)),
  tree: fc.dictionary(fc.constantFrom(...NAMES), tie('any'), { minKeys: 1, maxKeys: 4 }),
  list: fc.array(tie('any'), { minLength: 1, maxLength: 3 }),
  any: fc.oneof({ maxDepth: 2 }, { weight: 4, arbitrary: tie('part') }, tie('tree'), tie('list')),
}));
const apps = fc.record({ reply: tree, rows: fc.array(tree, { maxLength: 3 }), salt: fc.nat() });

function mapParts(shape, map, path = '') {
  if (typeof shape === 'string') return map(PARTS[shape], path);
  const entries = Object.entries(shape).map(([key, inner]) => [
    key,
    mapParts(inner, map, `${path}/${key}`),
  ]);
  return Array.isArray(shape) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

function execution({ salt, ...shape }, run, damage = {}) {
  const { reply, rows } = mapParts(shape, (part, path) =>
    path === damage.path ? damage.value : part.value(`${salt} ${path} ${run}`, run),
  );
  const effects = rows.map((value) => row('orders', 'POST /buy', value));
  return snapshot(run, [request('POST /buy', reply)], effects);
}

const SETTINGS = { seed: 12, numRuns: 150 };

test('fresh ids, nonces and times raise no question', () => {
  const property = fc.property(apps, fc.integer({ min: 10, max: 5000 }), (app, later) => {
    const { compare } = learnFrom((run) => execution(app, run));
    expect(compare(execution(app, later)).requests).toEqual([]);
  });
  fc.assert(property, SETTINGS);
});

test('damage to any one part is noticed', () => {
  const property = fc.property(apps, fc.nat(), (app, choice) => {
    const damages = [];
    mapParts({ reply: app.reply, rows: app.rows }, (part, path) =>
      damages.push(...part.damages.map((value) => ({ path, value }))),
    );
    const { compare } = learnFrom((run) => execution(app, run));
    const { requests } = compare(execution(app, 20, damages[choice % damages.length]));
    expect(requests.map(({ harm }) => harm)).toEqual(['wrong-reply']);
  });
  fc.assert(property, SETTINGS);
});

import fc from 'fast-check';
import { inUrls } from '../../../state/credentials';
import { batchesOf } from '../../../state/sql-table';
import { addedIn, between, differenceOf, removedIn } from '../../../state/tracking/difference';
import { jsonOf } from '../../../state/values';

async function* inBatches(rows, size) {
  yield* batchesOf(rows, size);
}

const diff = (before, after, size = 3) =>
  differenceOf(inBatches(before, size), inBatches(after, size + 1));

const rows = fc.array(fc.constantFrom(...'abcdefgh'), { maxLength: 20 });

test('undoing a difference gives the earlier rows, in any order and with equal rows', () =>
  fc.assert(
    fc.asyncProperty(rows, rows, fc.integer({ min: 1, max: 5 }), async (before, after, size) => {
      const difference = await diff(before, after, size);
      const undone = [...after, ...removedIn(difference)];
      for (const row of addedIn(difference)) undone.splice(undone.indexOf(row), 1);
      expect(undone.sort()).toEqual([...before].sort());
    }),
    { seed: 1 },
  ));

test('the step between two differences from a snapshot is the difference between their rows', () =>
  fc.assert(
    fc.asyncProperty(rows, rows, rows, async (snapshot, earlier, later) => {
      const step = between(await diff(snapshot, earlier), await diff(snapshot, later));
      expect(step).toEqual(await diff(earlier, later));
    }),
    { seed: 1 },
  ));

test('a table far larger than the limit on changes is compared', async () => {
  const many = Array.from({ length: 60_000 }, (_, index) => String(index));
  expect(await diff(many, ['new', ...many], 1000)).toEqual(new Map([['new', 1]]));
});

test('JSON keeps its values, and big integers their digits', () => {
  expect(jsonOf('[12345678901234567890, "12345678901234567890", 0.12345678901234567]')).toEqual([
    '12345678901234567890',
    '12345678901234567890',
    0.12345678901234566,
  ]);
  const texts = fc.dictionary(fc.string(), fc.oneof(fc.string(), fc.integer()));
  fc.assert(
    fc.property(texts, (value) => {
      expect(jsonOf(JSON.stringify(value))).toEqual(JSON.parse(JSON.stringify(value)));
    }),
    { seed: 1 },
  );
});

test.each([
  ['mysql+pymysql://app:p%40ss@db/shop?charset=utf8', 'app', 'p@ss', 'shop'],
  ['jdbc:mysql://db:3306/shop?user=app&password=100%25', 'app', '100%', 'shop'],
  ['mysql://:a@b%@db', undefined, 'a@b%', undefined],
  ['mysql://app:x@one:1,two:2/shop?authSource=admin', 'app', 'x', 'admin'],
])('the login in %s', (url, user, password, database) => {
  const clientEnvs = [{ URL: url, OTHER: 'https://me:secret@example.test' }];
  expect(inUrls({ env: {}, command: [], clientEnvs }, /^mysql$/)).toEqual([
    { user, password, database },
  ]);
});

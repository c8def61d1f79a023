import { withQueueRecords } from '../../../controller/runtime/state/queue-records';

test("a table in a library's schema is the app's own if the app writes to it", () => {
  const changes = ['job', 'queue', 'orders'].map((name) => ({
    store: 'db',
    table: `shop.${name}`,
  }));
  const records = ['^shop\\.', '^job$'].map((pattern) => ({ store: 'db', pattern }));
  const written = new Set(['db shop.job', 'db shop.orders']);
  const marked = withQueueRecords(changes, [], records, written);
  expect(marked.map(({ ofQueue }) => ofQueue)).toEqual([true, true, undefined]);
});

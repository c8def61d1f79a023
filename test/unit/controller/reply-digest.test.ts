import { learnVolatility, replyDigest } from '../../../controller/analysis/interpret/replies';

const answered = (body) => ({
  name: { id: 'one', to: 'stock', operation: 'GET /items' },
  record: { reply: { class: 'success', headers: [], body: JSON.stringify(body) } },
});

test('fresh ids and times do not change a digest, and other content does', () => {
  const digestOf = (id, at, name) => replyDigest(answered({ id, at, name }), new Set());
  const usual = digestOf('it_3f9a2c', '2026-01-02T10:00:00Z', 'cap');
  expect(digestOf('it_77b01d', '2026-01-02T10:00:07Z', 'cap')).toBe(usual);
  expect(digestOf('it_3f9a2c', '2026-01-02T10:00:00Z', 'hat')).not.toBe(usual);
});

test('a field counts until the healthy runs have shown that it varies', () => {
  const [one, two] = [1, 2].map((left) => answered({ left, name: 'cap' }));
  expect(replyDigest(two, new Set())).not.toBe(replyDigest(one, new Set()));
  const varying = new Set(learnVolatility([one], [two]));
  expect(replyDigest(two, varying)).toBe(replyDigest(one, varying));
  expect(replyDigest(answered({ name: 'cap' }), varying)).not.toBe(replyDigest(one, varying));
});

import fc from 'fast-check';
import { replyDigest } from '../../../controller/analysis/interpret/replies';
import { learnVolatility } from '../../../controller/analysis/outcome/format-1/volatility';

const answered = (body) => ({
  name: { id: 'one', to: 'stock', operation: 'GET /items' },
  record: { reply: { class: 'success', headers: [], body } },
});

test("a reply's digest does not depend on the replies before it", () => {
  const body = fc.oneof(fc.constantFrom('{"left":1}', '{"left":2}', ''), fc.json());
  const property = fc.property(fc.array(body), (bodies) => {
    const shared = learnVolatility({}, {});
    const alone = bodies.map((it) => replyDigest(answered(it), learnVolatility({}, {})));
    expect(bodies.map((it) => replyDigest(answered(it), shared))).toEqual(alone);
  });
  fc.assert(property, { seed: 11, numRuns: 50 });
});

test('the same reply has another digest once its field is known to vary', () => {
  const [one, two] = [1, 2].map((left) => answered(JSON.stringify({ left })));
  const steady = learnVolatility({}, {});
  const varying = { ...steady, volatile: ['stock GET /items.left'] };
  expect(replyDigest(two, steady)).not.toBe(replyDigest(one, steady));
  expect(replyDigest(one, varying)).toBe(replyDigest(two, varying));
});

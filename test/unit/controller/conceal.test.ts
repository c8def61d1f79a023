import fc from 'fast-check';
import { concealOutcome } from '../../../controller/analysis/privacy/conceal';
import { withDigestsOf } from '../../../controller/analysis/privacy/digests';
import { PrivateData } from '../../../controller/analysis/privacy/private-data';

const message = (data) => ({ headers: [], body: JSON.stringify(data) });

/** Each step is `[parent, request, reply]`, in the order of the calls. */
function dataOf(...steps) {
  const calls = steps.map(([parent], at) => ({ id: String(at), parent }));
  const shown = steps.map(([, request, reply], at) => [
    at,
    { operation: 'POST /', request: message(request), reply: message(reply) },
  ]);
  const evidence = { calls: Object.fromEntries(shown), observations: {} };
  return new PrivateData([{ execution: { calls }, evidence }]);
}

const changed = (path, value) => ({ requests: [{ reply: [{ path, type: 'changed', value }] }] });
const isShown = (data, path, value) =>
  concealOutcome(changed(path, value), data).requests[0].reply[0].value === value;

test('a stored value that the test only sends back stays private', () => {
  const data = dataOf(
    [null, { nick: 'made up' }, {}],
    ['0', {}, { nick: 'made up', street: 'Mill Lane' }],
    [null, { nick: 'made up', street: 'Mill Lane' }, {}],
  );
  expect(isShown(data, 'body.nick', 'made up')).toBe(true);
  expect(isShown(data, 'body.street', 'Mill Lane')).toBe(false);
});

test.each([
  ['body.total', 4250, true],
  ['body.account', 4250, false],
  ['body.expires', '<a time about 30 days from now>', true],
  ['body.born', '<a time about 14236 days ago>', false],
])('%s with the value %j is shown: %s', (path, value, shown) => {
  expect(isShown(dataOf(), path, value)).toBe(shown);
});

test('the name of internal records loses the data that it quotes', () => {
  const { internal } = concealOutcome({ internal: ['redis user:one@example.com'] }, dataOf());
  expect(internal).toEqual([expect.stringMatching(/^redis user:<text \w{4}>$/)]);
});

test('a concealed outcome is recognised, whatever its data', () => {
  const recognised = fc.property(fc.jsonValue(), (value) => {
    const seen = changed('body.anything', value);
    const decided = concealOutcome(seen, dataOf());
    expect(withDigestsOf(decided, seen)).toEqual(decided);
  });
  fc.assert(recognised, { seed: 3, numRuns: 200 });
});

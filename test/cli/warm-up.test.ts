import { failSecondWrites, localLedger } from '../support/ledger';
import { describeWith } from '../support/requires';

async function run(SETS_UP_IN, route) {
  const result = await failSecondWrites(localLedger('postgres', { env: { SETS_UP_IN } }), [route]);
  const isSetUp = ({ operation }) => operation.startsWith('INSERT INTO bonuses');
  return { ...result, setUp: result.executions.map(({ calls }) => calls.filter(isSetUp).length) };
}

describeWith(['psql'], 'an app that stores its defaults in a request', () => {
  test('starts every execution warm if any request would do that, and asks about it', async () => {
    const { setUp, harms, questions } = await run('GET POST', 'plain');
    expect({ setUp, harms }).toEqual({ setUp: [0, 0], harms: ['half-done'] });
    const blindSpots = questions.filter(({ kind }) => kind === 'blind-spot');
    expect(blindSpots.map(({ text }) => text).join()).toContain('writes to bonuses');
  });

  test.each([
    ["that is the request's own work", 'POST', 'plain'],
    ['the test needs to be the first', 'GET POST', 'founder'],
  ])('starts cold if %s', async (_why, methods, route) => {
    expect((await run(methods, route)).setUp).toEqual([10, 10]);
  });
});

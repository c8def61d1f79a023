import { untriedIn } from '../../../controller/analysis/judge/untried';
import { kindKeyOf } from '../../../controller/analysis/late-work/kinds';
import { coldCalls } from '../../../controller/analysis/wording/untried';

const lookUp = { from: 'worker', to: 'bank', protocol: 'http', operation: 'GET /charges' };
const charge = { ...lookUp, from: 'shop', operation: 'POST /charges', startMs: 0 };

test.each([
  ["a worker's call that two faults bring about", true, ['error', 'reset'], 0],
  ['one that a single fault brings about', true, ['error'], 1],
  ['one that only follows restarts', true, ['crash', 'crash'], 1],
  ["a request's own call", false, ['error', 'reset'], 1],
])('of the calls of an early run, %s', (_, byWorker, faults, asked) => {
  const untried = coldCalls([lookUp], new Set(byWorker ? [kindKeyOf(lookUp)] : []));
  const plain = { blindSpots: [], outcome: {}, calls: [] };
  const faulted = faults.map((fault) => ({
    ...plain,
    calls: [
      { ...charge, fault },
      { ...lookUp, startMs: 5 },
    ],
  }));
  expect(untriedIn({ command: 'run' }, [{ ...plain, untried }, ...faulted])).toHaveLength(asked);
});

test.each([
  ['writes', ['the calls of batch', 'the data in db']],
  ['observations', ['the calls of batch']],
])('where outcomes are made of %s, these unread parts are asked about', (basis, names) => {
  const header = { command: 'run', basis, unread: ['the calls of batch', 'the data in db'] };
  expect(untriedIn(header, []).map(({ name }) => name)).toEqual(names);
});

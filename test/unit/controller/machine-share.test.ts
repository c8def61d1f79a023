import { MachineShare } from '../../../controller/runtime/execution/machine-share';
import { share } from '../../../controller/runtime/fleet/executors';
import { until } from '../../support/heckler';

const PLAN = [{ kind: 'error', path: [] }];
const recording = (changes = {}) => ({
  ...{ test: { code: 0 }, troubles: [], records: [{ fault: 'error' }], durationMs: 0 },
  ...changes,
});
const UNFAULTED_FAILURE = recording({ test: { code: 1 }, records: [] });

/** Each run lasts until it is ended by hand. */
function machine(hasSpareCore = true) {
  const told = jest.fn();
  const shared = new MachineShare(told, () => hasSpareCore);
  const begin = (stack, plan = PLAN) => {
    const run = { hasStarted: false };
    const ended = new Promise((resolve) => (run.finish = resolve));
    const done = shared.run({ stack, plan, isReplay: false }, () => {
      run.hasStarted = true;
      return ended;
    });
    return Object.assign(run, { end: (result = recording()) => (run.finish(result), done) });
  };
  return { shared, told, begin };
}
const started = (...runs) => until(() => runs.every(({ hasStarted }) => hasStarted));
const pause = () => new Promise((resolve) => setTimeout(resolve, 60));
const [ONE, TWO] = [{}, {}];

test.each([
  ['keeps the core while it may be busy', 3_600_000, true, false],
  ['gives up the core once it has outlasted its healthy run', 1, true, true],
  ['keeps the core if it lasts long because the cores are full', 1, false, false],
])('an execution %s', async (_, durationMs, hasSpareCore, overlaps) => {
  const { shared, begin } = machine(hasSpareCore);
  shared.mostBusy = 1;
  await begin(ONE, []).end(recording({ durationMs }));
  const [first, second] = [begin(ONE), begin(TWO)];
  await (overlaps ? started(first, second) : pause());
  expect(second.hasStarted).toBe(overlaps);
  await first.end();
  await second.end();
});

test('a test that fails with no fault beside another is tried again alone, and at last all take turns', async () => {
  const { shared, told, begin } = machine();
  for (const stack of [{}, {}, {}]) {
    expect(shared.takesTurns).toBe(false);
    const [other, spoilt] = [begin(ONE), begin(stack)];
    await started(other, spoilt);
    await spoilt.end(UNFAULTED_FAILURE);
    const again = begin(stack);
    await pause();
    expect(again.hasStarted).toBe(false);
    await other.end();
    await again.end(UNFAULTED_FAILURE);
  }
  expect([shared.takesTurns, told.mock.calls.length]).toEqual([true, 1]);
});

test('further executors begin with what mostly waits, and the first keeps to the order', async () => {
  const taken = { first: [], further: [] };
  const items = ['cut', 'error', 'reset', 'hold'];
  const work = async (item, name) => void taken[name].push(item);
  const executors = ['first', 'further'].map((name) => Promise.resolve(name));
  await share(
    items,
    executors,
    () => true,
    work,
    (item) => item === 'hold',
  );
  expect([taken.first[0], taken.further[0]]).toEqual(['cut', 'hold']);
  expect([...taken.first, ...taken.further].sort()).toEqual(items.toSorted());
});

test('a further executor leaves the plans that do not suit it to the first', async () => {
  const items = ['own', 'own', 'common', 'own', 'common'].map((plan) => ({ plan }));
  const [first, further] = [{ taken: [] }, { taken: [], suits: (plan) => plan === 'common' }];
  const work = async ({ plan }, { taken }) => void taken.push(plan);
  await share(items, [Promise.resolve(first), Promise.resolve(further)], () => true, work);
  expect([first.taken, further.taken]).toEqual([Array(3).fill('own'), Array(2).fill('common')]);
});

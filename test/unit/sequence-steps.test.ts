import fc from 'fast-check';
import { arrowBetween, columnsOf } from '../../controller/ui/page/parts/service-layout';
import { align, foldUnchanged, stepsOf } from '../../controller/ui/page/sequence/steps';

const call = (id, more = {}) => ({
  id,
  parent: null,
  change: 'same',
  startMs: 0,
  endMs: 9,
  ...more,
});
const stepsFor = (ids) => stepsOf([...ids].map((id) => call(id, { endMs: 0 })));
const requests = (levels) =>
  levels.filter((level) => (level.healthy ?? level.faulted).part === 'request');

test('a call that begins after its parent has replied is drawn after that reply', () => {
  const steps = stepsOf([
    call('order'),
    call('pay', { parent: 'order', startMs: 1 }),
    call('mail', { parent: 'order', startMs: 10, endMs: 11 }),
  ]);
  expect(steps.map(({ call, part }) => `${part} ${call.id}`).join(', ')).toBe(
    'request order, request pay, reply pay, reply order, request mail, reply mail',
  );
});

test("the customer's reply is drawn before the work of a job that was queued for it", () => {
  const steps = stepsOf([
    call('order'),
    call('queue', { parent: 'order', startMs: 1, endMs: 2 }),
    call('job', { parent: 'queue', startMs: 3, endMs: 40 }),
    call('mail', { parent: 'job', startMs: 30, endMs: 31 }),
  ]);
  expect(steps.map(({ call, part }) => `${part} ${call.id}`).slice(3)).toEqual([
    'request job',
    'reply order',
    'request mail',
    'reply mail',
    'reply job',
  ]);
});

test('a long diagram opens at the fault, beneath the request that it was made for', () => {
  const reads = Array.from({ length: 30 }, (_, at) =>
    call(`read ${at}`, { parent: 'order', startMs: at, endMs: at, change: 'changed' }),
  );
  const pay = call('pay', {
    parent: 'order',
    startMs: 40,
    endMs: 41,
    change: 'injected',
    fault: {},
  });
  const steps = stepsOf([call('order', { endMs: 50 }), ...reads, pay]);
  const drawn = foldUnchanged(align(steps, steps)).map((level) => level.faulted?.call.id ?? level);
  expect(drawn.slice(0, 2)).toEqual(['order', { calls: 28, early: true }]);
  expect(drawn.slice(6)).toEqual(['pay', 'pay', 'order']);
});

test('an arrow of the service map goes round a box in its way', () => {
  const [a, b, c] = [0, 100, 200].map((x) => ({ x, y: 20, width: 56 }));
  expect(arrowBetween(a, c, [a, b, c])).toMatch(/ 92 1H157C.* 20H199m/);
  expect(arrowBetween(a, b, [a, b, c])).toMatch(/ 92 20H99m/);
});

test('missing and added calls stand where they differ', () => {
  const drawn = requests(align(stepsFor('abc'), stepsFor('axc'))).map(
    ({ healthy, faulted }) =>
      `${healthy?.call.id ?? '_'}${faulted.missing ? '-' : faulted.call.id}`,
  );
  expect(drawn).toEqual(['aa', '_x', 'b-', 'cc']);
});

test('each side keeps all its steps in order, and only absent calls are missing', () => {
  const ids = fc.shuffledSubarray([...'abcdefg']);
  const property = fc.property(ids, ids, (before, after) => {
    const levels = align(stepsFor(before), stepsFor(after));
    const faulted = levels.flatMap((level) => level.faulted ?? []);
    expect(levels.flatMap((level) => level.healthy ?? [])).toEqual(stepsFor(before));
    expect(faulted.filter(({ missing }) => !missing)).toEqual(stepsFor(after));
    expect(faulted.filter(({ missing }) => missing)).toMatchObject(
      stepsFor(before.filter((id) => !after.includes(id))),
    );
  });
  fc.assert(property, { seed: 7 });
});

test('a long unchanged stretch folds, and what differs stays', () => {
  const levels = foldUnchanged(align(stepsFor('abcdefghijz'), stepsFor('abcdefghij')));
  expect(levels.filter((level) => 'calls' in level)).toEqual([{ calls: 6, early: false }]);
  expect(levels.at(-1).faulted).toMatchObject({ missing: true, call: { id: 'z' } });
});

test('the service map places services that call each other in a cycle', () => {
  const edges = ['ab', 'bc', 'cb', 'ac'].map(([from, to]) => ({ from, to }));
  expect(columnsOf(edges)).toEqual([['a'], ['c'], ['b']]);
});

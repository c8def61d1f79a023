import fc from 'fast-check';
import { columnsOf } from '../../controller/ui/page/parts/service-layout';
import { align, foldUnchanged, stepsOf } from '../../controller/ui/page/sequence/steps';

const call = (id, more = {}) => ({
  id,
  parent: null,
  change: 'same',
  startMs: 0,
  endMs: 9,
  ...more,
});
const stepsFor = (ids) => stepsOf([...ids].map((id) => call(id)));
const requests = (levels) =>
  levels.filter((level) => (level.healthy ?? level.faulted).part === 'request');

test('a call that begins after its parent has replied is drawn after that reply', () => {
  const steps = stepsOf([
    call('order'),
    call('pay', { parent: 'order', startMs: 1 }),
    call('mail', { parent: 'order', startMs: 10 }),
  ]);
  expect(steps.map(({ call, part }) => `${part} ${call.id}`).join(', ')).toBe(
    'request order, request pay, reply pay, reply order, request mail, reply mail',
  );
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
  expect(levels.filter((level) => 'calls' in level)).toEqual([{ calls: 6 }]);
  expect(levels.at(-1).faulted).toMatchObject({ missing: true, call: { id: 'z' } });
});

test('the service map places services that call each other in a cycle', () => {
  const edges = ['ab', 'bc', 'cb', 'ac'].map(([from, to]) => ({ from, to }));
  expect(columnsOf(edges)).toEqual([['a'], ['c'], ['b']]);
});

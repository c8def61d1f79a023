import { findingOf } from '../../../controller/analysis/outcome/finding/finding';
import { harmOf } from '../../../controller/analysis/outcome/outcome-id';
import { request, snapshot } from './snapshots';

const page = (text = 'Welcome') => request('shop GET /account', { text });
const probe = (status) => request('shop GET /probe', { size: 'large' }, { status });
const harmAfter = (healthy, seen) =>
  harmOf(
    findingOf(
      healthy.map((requests, run) => snapshot(run, requests)),
      snapshot(9, seen),
    ),
  );

test.each([
  ['no healthy run sent', [[page()], [page()]], undefined],
  ['one healthy run left waiting', [[page(), probe('waiting')], [page()]], undefined],
  [
    'every healthy run left waiting',
    [
      [page(), probe('waiting')],
      [page(), probe('waiting')],
    ],
    'wrong-reply',
  ],
  ['one healthy run had refused', [[page(), probe('403')], [page()]], 'wrong-reply'],
])('a success for a read that %s is judged by that', (_, healthy, harm) => {
  expect(harmAfter(healthy, [page(), probe('200')])).toBe(harm);
});

test('a stray read hides no other reply that differs', () => {
  const healthy = [[page(), probe('waiting')], [page()]];
  expect(harmAfter(healthy, [page('Sorry'), probe('200')])).toBe('wrong-reply');
});

import { withCallbacks } from '../../../controller/analysis/late-work/callbacks';
import { call } from './records';

test.each([
  [true, true],
  [false, undefined],
])('a webhook that comes before its reply is a callback if that is held: %s', (held, callback) => {
  const [, , webhook] = withCallbacks([
    call('a', 'test shop POST /orders', 0, 100),
    call('a/1', 'shop bank POST /charges', 10, 90, { held }),
    call('a/1/1', 'bank shop POST /hooks', 40, 50),
  ]);
  expect(webhook.callback).toBe(callback);
});

import { meetingsIn, ownerOf } from '../../../controller/analysis/interpret/noise';
import { call } from './records';

const RATE = { from: 'shop', to: 'bank', protocol: 'http', operation: 'GET /rate' };

/** A poller's `count` calls in a second, of which `amid` came during a request of 100 ms. */
function ownerAfter({ count, amid }, countsInRuns) {
  const records = [call('a', 'test shop POST /buy', 0, 100)];
  const sightings = [{ ...RATE, reason: 'noise', count, amid }];
  const [meeting] = meetingsIn({ records, sightings, durationMs: 1000 }, [RATE], []);
  const runs = countsInRuns.map((length) => ({ records: Array(length).fill(RATE) }));
  return ownerOf(meeting, runs);
}

test.each([
  ['a slow poller', { count: 2, amid: 1 }, [1, 1], 'request'],
  ['a slow poller', { count: 2, amid: 1 }, [0], 'poller'],
  ['a brisk poller', { count: 4, amid: 1 }, [1, 1], undefined],
  ['a brisk poller', { count: 4, amid: 1 }, [1, 2, 1, 1], 'request'],
  ['a brisk poller', { count: 4, amid: 1 }, [1, 1, 0], 'poller'],
  ['a busy poller', { count: 50, amid: 6 }, [6, 5, 6, 6, 5], undefined],
  ['a busy poller', { count: 50, amid: 6 }, [6, 5, 6, 6, 5, 6], 'either'],
  ['a busy poller', { count: 70, amid: 25 }, [25, 25], 'request'],
])(
  'beside %s (%j), a call that further runs make %j times belongs to: %s',
  (_, seen, counts, owner) => {
    expect(ownerAfter(seen, counts)).toBe(owner);
  },
);

// Whatever its table, key, route and method are called, a write that goes wrong never passes.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { interpret } from '../../controller/analysis/interpret/interpret';
import { harmOf } from '../../controller/analysis/outcome/outcome-id';
import { learnFrom, learningOf, mapTexts } from './recordings';

/** Names that suggest a queue, a cache or other bookkeeping, beside some that suggest nothing. */
const NAMES = [
  ...['sessions', 'user_sessions', 'cache', 'rate_limits', 'audit_log', 'auth_tokens', 'stats'],
  ...['jobs', 'tasks', 'outbox', 'queue', 'schema_migrations', 'oban_jobs', 'celery_tasks', 'bull'],
  ...['widgets', 'zq', 'ledger'],
];

/** For each tape, what its app calls its tables and keys, and the route of a write that leaves it. */
const APPS = [
  { tape: 'business-sessions', records: ['sessions'] },
  { tape: 'internal-records', records: ['trail', 'hits'] },
  { tape: 'retried-charge', records: ['card'], route: 'POST /charges' },
  { tape: 'decline-in-200', records: ['payments'], route: 'POST /charges' },
].map((app) => ({ ...app, ...learningOf(app.tape) }));

const renamed = ({ recordings, records, route }, names, newRoute) =>
  mapTexts(recordings, (text) =>
    records.reduce(
      (result, name, at) => result.replace(new RegExp(`(?<!/)\\b${name}\\b`, 'g'), names[at]),
      text === route ? newRoute : text,
    ),
  );

const withOtherValues = (record, idField) =>
  Object.fromEntries(
    Object.entries(record).map(([field, value]) => [
      field,
      field === idField || field === 'key' ? value : 'undefined',
    ]),
  );

const ROW_MISHAPS = {
  drop: () => [],
  alter: (change) => [{ ...change, after: withOtherValues(change.after, change.idField) }],
  double: (change) => [
    change,
    { ...change, after: { ...change.after, ...(change.idField && { [change.idField]: 9041 }) } },
  ],
};

const CALL_MISHAPS = {
  drop: (call) => [{ ...call, reply: null, ending: 'reset', fault: 'reset' }],
  alter: (call) => [{ ...call, exactRequest: undefined, request: { ...call.request, body: '{}' } }],
  // A dependency that does the work again gives a reply of its own, or one that says nothing.
  double: (call, isTerse) => {
    const replying = () => ({ ...call.reply, body: isTerse ? '{}' : `{"id":"${randomUUID()}"}` });
    const again = { key: 'again', startedAt: call.endedAt, reply: replying() };
    return [
      { ...call, reply: replying() },
      { ...call, ...again },
    ];
  },
};

/** The last healthy recording, with a fault on its first call, and one of its writes gone wrong. */
function spoilt(healthy, { route, mishap, choice, isTerse }) {
  const first = healthy.records
    .filter(({ parentKey }) => parentKey !== null)
    .reduce((a, b) => (a.startedAt <= b.startedAt ? a : b));
  const records = healthy.records.map((it) => (it === first ? { ...it, fault: 'delay' } : it));
  const rows = healthy.stateChanges.filter(({ after }) => after);
  const calls = records.filter(({ operation, parentKey }) => operation === route && parentKey);
  const writes = [...rows, ...calls];
  const write = writes[choice % writes.length];
  const spoil = (items, mishaps) =>
    items.flatMap((item) => (item === write ? mishaps[mishap](item, isTerse) : item));
  return {
    ...healthy,
    records: spoil(records, CALL_MISHAPS),
    stateChanges: spoil(healthy.stateChanges, ROW_MISHAPS),
  };
}

test.each(APPS)('in $tape, a write that is doubled, dropped or altered shows', (app) => {
  const mishaps = fc.record({
    names: fc.shuffledSubarray(NAMES, { minLength: 2, maxLength: 2 }),
    method: fc.constantFrom('POST', 'PUT', 'PATCH', 'DELETE'),
    path: fc.constantFrom(...NAMES),
    mishap: fc.constantFrom('double', 'drop', 'alter'),
    choice: fc.nat(11),
    isTerse: fc.boolean(),
  });
  fc.assert(
    fc.property(mishaps, ({ names, method, path, ...how }) => {
      const route = `${method} /${path}`;
      const recordings = renamed(app, names, route);
      const { reference, healthy, redactor } = learnFrom({ ...app, recordings });
      expect(harmOf(healthy.execution.outcome)).toBeUndefined();

      const recording = spoilt(recordings.at(-1), { ...how, route });
      const harm = harmOf(interpret([], recording, reference, redactor).execution.outcome);
      expect([undefined, 'clean-failure']).not.toContain(harm);
    }),
    { seed: 25, numRuns: 40 },
  );
});

import { roleShown } from '../../../controller/analysis/late-work/job-tables';
import { call } from './records';

const CLAIM = { table: 'errand', manner: 'takes', dueColumns: [] };
const sql = (key, text, more) => call(key, text, 0, 1, { protocol: 'postgres', ...more });
const job = (name) => [
  sql(`a/${name}`, `shop db queue the job ${name} (INSERT INTO errand)`),
  sql(`a/${name}/job`, `db worker deliver the job ${name}`, { delivery: true }),
  call(`a/${name}/job/1`, 'worker mail POST /send', 0, 1),
];
const readBy = (parent, attribution = 'inferred') =>
  sql(`${parent}/read`, 'worker db SELECT * FROM errand WHERE id = ?', { attribution });

test.each([
  ['nothing else', [], 'own'],
  ['one slow job', [readBy('a/one/job')], 'own'],
  ['a timer', ['a/one/job', 'a/two/job'].map((key) => readBy(key, 'elimination')), 'own'],
  ['every job', [readBy('a/one/job'), readBy('a/two/job')], 'business'],
  ['a later request', [call('b', 'test shop GET /errands', 5, 6), readBy('b')], 'business'],
])('a table of jobs whose rows %s reads', (_who, reads, role) => {
  const records = [call('a', 'test shop POST /buy', 0, 1), ...job('one'), ...job('two'), ...reads];
  expect(roleShown(CLAIM, { records, sightings: [] })).toBe(role);
});

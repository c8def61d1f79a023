import {
  blindSpotQuestions,
  matterId,
  ProjectAnswers,
} from '../../../controller/analysis/judge/project-questions';
import { untriedIn } from '../../../controller/analysis/judge/untried';
import { kindKeyOf } from '../../../controller/analysis/late-work/kinds';
import { coldCalls, unsteadyWrite, untakenJob } from '../../../controller/analysis/wording/untried';
import { problemsOfTitle } from '../../support/titles';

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

const sql = (operation) => ({ from: 'shop', to: 'db', protocol: 'postgres', operation });
const cold = (...calls) => coldCalls(calls, new Set())[0];
const select = (table) => sql(`select "id", "name" from "public"."${table}" where "id" = ?`);

test.each([
  [
    'shop → db reads of roles, users and 2 more came',
    cold(...['roles', 'users', 'teams', 'tags'].map(select)),
  ],
  ['shop → db queries came', cold(sql('SELECT pg_try_advisory_lock(?) AS locked'))],
  [
    'shop → db writes to visits came',
    unsteadyWrite(sql('UPDATE visits SET total = ? WHERE id = ?')),
  ],
  [
    'shop → db queue the job mails was not',
    untakenJob(sql('queue the job mails (INSERT INTO jobs)')),
  ],
  ['shop → db deliver the job mails is due', untakenJob(sql('deliver the job mails'), 90_000)],
  ['worker → bank GET /charges came', cold(lookUp)],
])('a blind spot is told in few words, and without SQL: %s', (words, { text }) => {
  expect(text).toContain(words);
  expect(problemsOfTitle(text)).toEqual([]);
});

describe("one route's cold statements", () => {
  const writes = ['INSERT INTO options VALUES (?)', 'UPDATE options SET value = ?'].map(sql);
  const reads = [select('posts')];
  function askedOf(calls, allowed = []) {
    const answers = allowed.map((name) => ({
      id: matterId('blind-spot', { type: 'cold-call', name }),
      answer: 'allow',
    }));
    return blindSpotQuestions(coldCalls(calls, new Set()), new ProjectAnswers(answers));
  }

  test('are one question, which names the reads too', () => {
    expect(askedOf([...writes, ...reads])).toMatchObject([
      { about: { name: 'shop → db writes' }, remedy: expect.stringContaining('reads of posts') },
    ]);
  });

  test('are not asked about again when a later run has only the reads', () => {
    expect(askedOf(reads)).toHaveLength(1);
    expect(askedOf(reads, ['shop → db writes'])).toEqual([]);
  });

  test('are asked about again when writes join the reads that were accepted', () => {
    expect(askedOf([...writes, ...reads], ['shop → db SELECT'])).toHaveLength(1);
  });
});

import { problemsOfTitle } from '../support/titles';
import { entriesIn, savedScores } from './entries';
import { readLabels } from './labels';
import { replay } from './replay';
import { regressions, scoreOf } from './score';
import { readTape } from './tape';

test('every saved score has its tape, and every tape its score', () => {
  const names = entriesIn().map(({ name }) => name);
  expect(names.sort()).toEqual(Object.keys(savedScores()).sort());
});

describe.each(entriesIn())('$name', ({ name, tape, labels }) => {
  let result;
  beforeAll(async () => ({ result } = await replay(readTape(tape))));

  test('is analysed no worse than its saved score', () => {
    expect(regressions(scoreOf(result, readLabels(labels)), savedScores()[name])).toEqual([]);
  });

  test('has titles that are short and plain', () => {
    const titles = [
      ...result.questions.map(({ text }) => text),
      ...result.findings.flatMap(({ title }) => title ?? []),
    ];
    expect(titles.flatMap(problemsOfTitle)).toEqual([]);
  });
});

test.each([
  ['a missed bug', { ranks: { a: null, b: 2, c: null } }, 1],
  ['a bug that sinks', { ranks: { a: 1, b: 3, c: null } }, 1],
  ['a false finding', { falseFindings: 2 }, 1],
  ['an execution that is no longer understood', { inconclusive: 1 }, 1],
  ['bugs that change places', { ranks: { a: 2, b: 1, c: null } }, 0],
  ['a bug that is newly found', { ranks: { a: 1, b: 2, c: 3 } }, 0],
])('with %s, the regressions are counted', (_, change, count) => {
  const saved = { ranks: { a: 1, b: 2, c: null }, falseFindings: 1, inconclusive: 0 };
  expect(regressions({ ...saved, ...change }, saved)).toHaveLength(count);
});

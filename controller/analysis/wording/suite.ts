// What the user is told about how their suite was split.
import type { Misselection } from '../../model/suite';
import { listOfSome, plural } from './quantities';

const MOST_NAMED = 5;

export const MISSELECTIONS: Record<Misselection, string> = {
  skipped: 'The test was skipped.',
  missing: 'The runner did not run the test that it was asked for.',
  others: 'The runner ran other tests than the one that it was asked for.',
};

const testList = (names: string[]): string =>
  listOfSome(
    names.map((name) => `"${name}"`),
    MOST_NAMED,
  );

export const staysWithSentence = (names: string[], wider: string): string =>
  `${testList(names)} cannot pass alone, so ${names.length === 1 ? 'it stays' : 'they stay'} with ${wider}.`;

export const inseparableSentence = (names: string[]): string =>
  `The runner cannot tell some tests apart by name, so they run together: ${testList(names)}.`;

export const skippedSentence = (names: string[]): string =>
  `The runner skipped ${plural(names.length, 'test')}: ${testList(names)}.`;

export const silentSentence = (names: string[]): string =>
  `No call was seen in ${plural(names.length, 'test')}, so no fault is tried there: ${testList(names)}.`;

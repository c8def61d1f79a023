// A runner reports `it.skip` just as it does a test that skips itself because something is missing.
// Only the source shows which of them would not run without Heckler either.
import type { ListedTest } from '../../model/suite';

/** `it.skip('title'`, `describe.skip('title'`, `xit('title'` and their like. */
const SKIPPED_TITLE =
  /\b(?:x(?:it|test|describe)|(?:it|test|describe|suite)(?:\.\w+)*\.skip)(?:\.\w+)*\s*\(\s*(['"`])((?:\\.|(?!\1)[^\\])*)\1/g;

/** It switches off every other test of its file. */
const ONLY = /\b(?:it|test|describe|suite)(?:\.\w+)*\.only\b/;

/** Whether the source switches off the test, or a group around it, with no condition. */
export function isSwitchedOff({ titles }: ListedTest, source: string): boolean {
  if (ONLY.test(source)) return true;
  return [...source.matchAll(SKIPPED_TITLE)].some(([, , written = '']) =>
    titles.includes(written.replace(/\\(.)/g, '$1')),
  );
}

import { listOf, plural } from '../../analysis/wording/quantities';

const MOST_NAMED = 3;

/** `"buys a ticket" and "asks for a refund"` */
export function testsPhrase(tests: string[]): string {
  const named = tests.slice(0, MOST_NAMED).map((name) => `"${name}"`);
  const rest = tests.length > MOST_NAMED ? [plural(tests.length - MOST_NAMED, 'more test')] : [];
  return listOf([...named, ...rest]);
}

// A case belongs to the test that it was recorded with, so one replay may have several tests to run.
import { HecklerError } from '../../../wire/errors';
import { REDACTED } from '../../../wire/redaction';
import { groupBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import { storedRuns } from '../../store/runs';
import { over } from '../context';
import { testIdentities } from './test-identity';

export interface TestGroup<Item> {
  invocation: Invocation;
  items: Item[];
}

/** In the order of their first items. A test that is given now takes the place of every other. */
export function groupByTest<Item extends { run: Invocation }>(
  root: string,
  items: Item[],
  given: Invocation,
): TestGroup<Item>[] {
  const testOf = testIdentities(root);
  const last = storedRuns(root).next().value?.header.invocation;
  const groups = groupBy(items, ({ run }) => testOf(over(run, given)));
  if (groups.size === 0) return [{ invocation: over(last, given), items }];
  return [...groups].map(([test, group]) => {
    // The latest run knows best how its test is run today.
    const isLatest = last !== undefined && testOf(over(last, given)) === test;
    return { invocation: over(isLatest ? last : group[0].run, given), items: group };
  });
}

/** Secrets are never stored, so the option that held one has to be given again. */
export function refuseRedacted({ flags }: Invocation): void {
  const gap = Object.entries(flags).find(([, value]) => JSON.stringify([value]).includes(REDACTED));
  if (!gap) return;
  const [name, value] = gap;
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new HecklerError(
    'redacted-command',
    `The recorded --${flag} held a secret, which was not stored: ${[value].flat().join(' ')}`,
    `Give --${flag} again, with the value in place of ${REDACTED}.`,
  );
}

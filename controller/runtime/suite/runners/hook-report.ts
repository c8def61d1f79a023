// What passes between Heckler and its hooks: a selection goes in, and a line for each test comes out.
import { z } from 'zod';
import type { TestSelection } from '../../../model/suite';
import type { ReportedTest, RunnerReport } from './runner';

const line = z.object({
  id: z.string(),
  file: z.string(),
  titles: z.array(z.string()),
  ran: z.boolean(),
  leftOut: z.boolean().optional(),
});

/** With no selection, the hook lists the tests. */
export function hookVariables(
  reportFile: string,
  selection?: TestSelection,
): Record<string, string> {
  const wanted = selection && {
    file: selection.tests[0].file,
    ids: selection.wholeFile ? null : selection.tests.map(({ id }) => id),
  };
  return { HECKLER_SUITE: JSON.stringify({ report: reportFile, wanted: wanted ?? null }) };
}

/** A later line about a test replaces the earlier. */
export function readHookReport({ text }: RunnerReport): ReportedTest[] {
  const tests = text
    .trim()
    .split('\n')
    .map((json) => line.parse(JSON.parse(json)));
  return [...new Map(tests.map((test) => [test.id, { ...test, filter: test.id }])).values()];
}

// Jest's JSON report and name filter, both of which Vitest has taken over.
import { posix } from 'node:path';
import { z } from 'zod';
import type { ListedTest } from '../../../model/suite';
import { literalPattern } from './arguments';
import type { ReportedTest, RunnerReport } from './runner';

export const NAME_OPTION = /^(-t|--testNamePattern|--test-name-pattern)$/;

/** Both report the tests that a filter leaves out, so this lists them all. */
export const MATCH_NO_NAME = '--testNamePattern=(?!)';

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          location: z.object({ line: z.number() }).nullish(),
        }),
      ),
    }),
  ),
});

export function readJestReport({ cwd, text }: RunnerReport): ReportedTest[] {
  return jestReport.parse(JSON.parse(text)).testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.flatMap(({ ancestorTitles, title, status, location }, index) => {
      if (status === 'todo') return [];
      const file = posix.relative(cwd, name);
      const titles = [...ancestorTitles, title];
      const namesakes = assertionResults
        .slice(0, index)
        .filter(
          (other) => other.title === title && other.ancestorTitles.join() === ancestorTitles.join(),
        );
      return {
        id: JSON.stringify([file, titles, namesakes.length]),
        file,
        titles,
        filter: titles.join(' '),
        line: location?.line,
        ran: status === 'passed' || status === 'failed',
      };
    }),
  );
}

/** Older versions of Vitest begin a full name with a space. `joint` is a pattern for what joins titles. */
export const matchNames = (tests: ListedTest[], joint = ' '): string =>
  `--testNamePattern=^ ?(?:${tests.map(({ titles }) => titles.map(literalPattern).join(joint)).join('|')})$`;

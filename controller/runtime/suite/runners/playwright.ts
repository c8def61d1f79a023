import { posix } from 'node:path';
import { z } from 'zod';
import { literalPattern, withoutFiles, withoutOptions } from './arguments';
import type { ReportedTest, RunnerReport, TestRunner } from './runner';

const spec = z.object({
  title: z.string(),
  tags: z.array(z.string()).default([]),
  tests: z.array(
    z.object({
      projectName: z.string(),
      expectedStatus: z.string(),
      results: z.array(z.object({ status: z.string().optional() })),
    }),
  ),
});
const group = z.object({
  title: z.string(),
  specs: z.array(spec),
  get suites() {
    return z.array(group).optional();
  },
});
const playwrightReport = z.object({ suites: z.array(group) });

type Specified = ReportedTest & { skipped: boolean };

const REPLACED = { valued: /^(-j|--(reporter|retries|workers))$/ };
const SWITCHES = /^(-x|--(headed|quiet|forbid-only|fully-parallel|no-deps|pass-with-no-tests))$/;

const reportTo = (file: string): Record<string, string> => ({
  PLAYWRIGHT_JSON_OUTPUT_NAME: file,
  PLAYWRIGHT_JSON_OUTPUT_FILE: file,
});

export const playwright: TestRunner = {
  name: 'playwright',
  recognise: ([program = '', command]) =>
    posix.basename(program) === 'playwright' && command === 'test' ? 2 : 0,

  list: (args, reportFile) => ({
    args: ['--list', '--reporter=json', ...withoutOptions(args, REPLACED)],
    env: reportTo(reportFile),
  }),

  listed: (report) => testsIn(report).filter(({ skipped }) => !skipped),

  select(args, reportFile, { tests, wholeFile }) {
    const [{ file, project = '' }] = tests;
    const rest = withoutFiles(
      withoutOptions(withoutOptions(args, REPLACED), { valued: /^--(shard|output)$/ }),
      SWITCHES,
    );
    const wanted = wholeFile
      ? `${patternOf([project, file], [])}(?: |$)`
      : `(?:${tests.map(({ filter }) => filter).join('|')})$`;
    return {
      args: [
        `${literalPattern(file)}$`,
        ...withoutOptions(rest, { valued: /^(-g|--grep)$/ }),
        `--grep=/^ *${wanted}/`,
        '--reporter=list,json',
        // A retry would hide a failure, and tests side by side would mix their calls.
        '--retries=0',
        '--workers=1',
        // Playwright empties this folder as it starts, and another stack's test may be running.
        `--output=${posix.dirname(reportFile)}/results`,
      ],
      env: reportTo(reportFile),
    };
  },

  // The projects that this one depends on run as well, to set it up.
  reported: (report, { tests }) =>
    testsIn(report).filter(({ project }) => project === tests[0].project),
};

function testsIn({ text }: RunnerReport): Specified[] {
  const { suites } = playwrightReport.parse(JSON.parse(text));
  return suites.flatMap((file) => testsOf(file, file.title, []));
}

function testsOf(parent: z.output<typeof group>, file: string, above: string[]): Specified[] {
  const own = parent.specs.flatMap(({ title, tags, tests }) =>
    tests.map(({ projectName: project, expectedStatus, results }) => {
      const titles = [...above, title];
      return {
        id: JSON.stringify([project, file, titles]),
        file,
        titles,
        project,
        filter: patternOf([project, file, ...titles], tags),
        skipped: expectedStatus === 'skipped',
        ran: results.some(({ status }) => status !== 'skipped'),
      };
    }),
  );
  const nested = (parent.suites ?? []).flatMap((inner) =>
    testsOf(inner, file, inner.title === '' ? above : [...above, inner.title]),
  );
  return [...own, ...nested];
}

/** `--grep` sees the project, the file and the titles, with the tags of each after it. */
function patternOf(parts: string[], tags: string[]): string {
  const anyTags = tags.length > 0 ? `(?: @(?:${tags.map(literalPattern).join('|')}))*` : '';
  return parts
    .filter((part) => part !== '')
    .map((part) => `${literalPattern(part)}${anyTags}`)
    .join(' +');
}

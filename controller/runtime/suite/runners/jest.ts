import { posix } from 'node:path';
import { valueOfOption, withoutFiles, withoutOptions } from './arguments';
import { MATCH_NO_NAME, matchNames, NAME_OPTION, readJestReport } from './jest-report';
import type { TestRunner } from './runner';

/** One test would never reach a threshold of coverage. */
const OUTPUT = {
  switches: /^--(json|coverage|collectCoverage|watch|watchAll)$/,
  valued: /^--outputFile$/,
};
const FILE_CHOICE = {
  switches: /^(--(runTestsByPath|onlyChanged|findRelatedTests)|-o)$/,
  valued: /^--(testPathPatterns?|shard|changedSince)$/,
};
const SWITCHES =
  /^(-i|-b|--(no-.*|runInBand|ci|verbose|silent|bail|forceExit|detectOpenHandles|passWithNoTests|colors))$/;

const reportTo = (file: string): string[] => ['--json', `--outputFile=${file}`, '--coverage=false'];

export const jestRunner: TestRunner = {
  name: 'jest',
  recognise: ([program = '']) => Number(/^jest(\.js)?$/.test(posix.basename(program))),

  list: (args, reportFile) => ({
    args: [
      ...reportTo(reportFile),
      MATCH_NO_NAME,
      ...withoutOptions(withoutOptions(args, OUTPUT), { valued: NAME_OPTION }),
    ],
  }),

  listed(report, args) {
    const wanted = new RegExp(valueOfOption(args, NAME_OPTION) ?? '', 'i');
    // Jest's filter ignores case.
    return readJestReport(report)
      .filter(({ filter }) => wanted.test(filter))
      .map((test) => ({ ...test, line: undefined, filter: test.filter.toUpperCase() }));
  },

  select(args, reportFile, { tests, wholeFile }) {
    const rest = withoutFiles(withoutOptions(withoutOptions(args, OUTPUT), FILE_CHOICE), SWITCHES);
    return {
      args: [
        `./${tests[0].file}`,
        '--runTestsByPath',
        ...reportTo(reportFile),
        ...(wholeFile
          ? rest
          : [matchNames(tests), ...withoutOptions(rest, { valued: NAME_OPTION })]),
      ],
    };
  },

  reported: readJestReport,
};

import { posix } from 'node:path';
import { groupBy } from '../../../model/group';
import type { ShellWord } from './shell-words';
import { literalPattern, valueOfOption, withoutFiles, withoutOptions } from './arguments';
import { MATCH_NO_NAME, matchNames, NAME_OPTION, readJestReport } from './jest-report';
import type { TestRunner } from './runner';

/** One test would never reach a threshold of coverage, and a retry would hide a failure. */
const REPLACED = {
  switches: /^(-w|--(run|watch|ui|coverage|coverage\.enabled|includeTaskLocation))$/,
  valued: /^--(reporter|outputFile(\..*)?|retry)$/,
};
const SWITCHES = /^--(no-.*|globals|silent|passWithNoTests|allowOnly|isolate|dom)$/;

/** Vitest 5 joins titles with ` > `, and earlier versions with a space. */
const JOINT = ` (?:${literalPattern('> ')})?`;

const runOnce = (reportFile: string): string[] => [
  '--run',
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${reportFile}`,
  '--coverage.enabled=false',
  '--retry=0',
];

const usersOwn = (args: ShellWord[]): ShellWord[] => withoutOptions(args, REPLACED);

export const vitest: TestRunner = {
  name: 'vitest',
  recognise([program = '', command = '']) {
    if (!/^vitest(\.mjs)?$/.test(posix.basename(program))) return 0;
    return command === 'run' ? 2 : Number(!/^(bench|list|init|related|watch|dev)$/.test(command));
  },

  list: (args, reportFile) => ({
    args: [
      ...withoutOptions(usersOwn(args), { valued: NAME_OPTION }),
      ...runOnce(reportFile),
      MATCH_NO_NAME,
      '--includeTaskLocation',
    ],
  }),

  listed(report, args) {
    const wanted = new RegExp(valueOfOption(args, NAME_OPTION) ?? '');
    const tests = readJestReport(report).filter(
      ({ filter, titles }) => wanted.test(filter) || wanted.test(titles.join(' > ')),
    );
    const files = [...new Set(tests.map(({ file }) => file))];
    const namesakes = groupBy(tests, ({ file, filter }) => `${file} ${filter}`);
    return tests.map((test) => {
      const { file, filter } = test;
      const line = namesakes.get(`${file} ${filter}`)?.length === 1 ? undefined : test.line;
      // Vitest runs every file whose path contains the one that it is given.
      const lookalikes = files.filter(
        (other) => other !== file && other.toLowerCase().includes(file.toLowerCase()),
      );
      return { ...test, line, lookalikes, filter: `${filter}:${line}` };
    });
  },

  select(args, reportFile, { tests, wholeFile }) {
    const [{ file, line, lookalikes = [] }] = tests;
    const rest = withoutFiles(withoutOptions(usersOwn(args), { valued: /^--shard$/ }), SWITCHES);
    return {
      args: [
        wholeFile || line === undefined ? `./${file}` : `./${file}:${line}`,
        ...runOnce(reportFile),
        ...lookalikes.map((other) => `--exclude=${other.replace(/[^\w/.-]/g, '\\$&')}`),
        ...(wholeFile
          ? rest
          : [matchNames(tests, JOINT), ...withoutOptions(rest, { valued: NAME_OPTION })]),
      ],
    };
  },

  reported: readJestReport,
};

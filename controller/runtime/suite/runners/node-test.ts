import { posix } from 'node:path';
import { shellWord } from '../../../config/command';
import { withoutFiles, withoutOptions } from './arguments';
import { hookVariables, readHookReport } from './hook-report';
import type { TestRunner } from './runner';

const SWITCHES =
  /^--(test|test-only|test-force-exit|no-.*|enable-source-maps|experimental-.*(types|modules|mocks))$/;
const FOR_WHOLE_SUITE = {
  switches: /^--experimental-test-coverage$/,
  valued: /^--test-(shard|coverage-.*)$/,
};

/** It cannot list its tests, and what a name filter selects differs between Node's versions. */
export const nodeTest: TestRunner = {
  name: 'node:test',
  async recognise([program = '', ...args], read) {
    if (!/^(node|nodejs|tsx)$/.test(posix.basename(program))) return 0;
    const script = args.find((arg) => /^[^-].*\.[cm]?[jt]s$/.test(arg));
    if (args.includes('--test')) return 1;
    const source = script === undefined ? undefined : await read(script);
    return Number(/(from|require\(|import\()\s*['"]node:test['"]/.test(source ?? ''));
  },

  list: (args, reportFile) => ({ args, env: hookVariables(reportFile) }),
  listed: readHookReport,

  select(args, reportFile, selection) {
    const env = hookVariables(reportFile, selection);
    if (!args.some(({ text }) => text === '--test')) return { args, env };
    const { file } = selection.tests[0];
    const options = withoutOptions(args, FOR_WHOLE_SUITE);
    // Newer versions read a path as a glob. Other files are then started, and the hook ends them.
    if (/[*?[\]{}()!\\]/.test(file)) return { args: options, env };
    return { args: [...withoutFiles(options, SWITCHES), `./${file}`], env };
  },

  reported: readHookReport,
  hook: {
    file: 'node-test.cjs',
    load: (path) =>
      `export NODE_OPTIONS="$NODE_OPTIONS "${shellWord(`--require ${JSON.stringify(path)}`)} HECKLER_SUITE_CWD="$(pwd -P)"`,
  },
};

import { posix } from 'node:path';
import type { TestSelection } from '../../../model/suite';
import { hookVariables, readHookReport } from './hook-report';
import type { RunnerArguments, TestRunner } from './runner';
import type { ShellWord } from './shell-words';

const HOOK = 'mocha.cjs';

/** What the other files open as they load is closed by their hooks, which do not run. Hence `--exit`. */
function withHook(
  args: ShellWord[],
  reportFile: string,
  selection?: TestSelection,
): RunnerArguments {
  const hook = posix.join(posix.dirname(reportFile), HOOK);
  return {
    args: [...args, `--require=${hook}`, '--exit', '--no-parallel', '--no-watch'],
    env: hookVariables(reportFile, selection),
  };
}

/** Its own filters add to the files that its config names, and cannot tell namesakes apart. */
export const mocha: TestRunner = {
  name: 'mocha',
  recognise: ([program = '']) => Number(/^(_|ts-)?mocha(\.js)?$/.test(posix.basename(program))),
  list: withHook,
  listed: readHookReport,
  select: withHook,
  reported: readHookReport,
  hook: { file: HOOK },
};

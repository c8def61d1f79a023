import type { ListedTest, RunnerName, TestSelection } from '../../../model/suite';
import type { ShellWord } from './shell-words';

export interface RunnerArguments {
  /** The user's words are kept as they were written, and Heckler's are quoted. */
  args: (ShellWord | string)[];
  env?: Record<string, string>;
}

export interface RunnerReport {
  /** Where the runner ran. */
  cwd: string;
  text: string;
}

export interface ReportedTest extends ListedTest {
  ran: boolean;
  /** The user's own filter kept it from running, where the runner's list cannot show that. */
  leftOut?: boolean;
}

/** All that Heckler knows of one test runner. `args` are those that the user gives it. */
export interface TestRunner {
  name: RunnerName;
  /** How many of the words start this runner. 0 if they start something else. */
  recognise(
    words: string[],
    read: (path: string) => Promise<string | undefined>,
  ): number | Promise<number>;
  /** Has it report its tests, and run none. */
  list(args: ShellWord[], reportFile: string): RunnerArguments;
  /** The tests of such a report that the user's command would run. */
  listed(report: RunnerReport, args: ShellWord[]): ListedTest[];
  select(args: ShellWord[], reportFile: string, selection: TestSelection): RunnerArguments;
  /** What became of each test in the report of a run. */
  reported(report: RunnerReport, selection: TestSelection): ReportedTest[];
  /** Code from hooks/ for the runner to load, where its own filters cannot name every test. */
  hook?: {
    /** It is put beside the report. */
    file: string;
    /** The shell command that has the runner load it from this path, if no argument does. */
    load?(path: string): string;
  };
}

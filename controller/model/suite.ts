import type { Execution } from './execution';

export const RUNNERS = ['node:test', 'jest', 'vitest', 'mocha', 'playwright', 'pytest'] as const;

export type RunnerName = (typeof RUNNERS)[number];

export const WHOLE_SUITE = 'the whole suite';

/** A test as its runner knows it. */
export interface ListedTest {
  /** The same in the list and in the report of a run. */
  id: string;
  /** Relative to where the runner runs. */
  file: string;
  /** Those of its groups, and then its own. */
  titles: string[];
  /** What the runner's filter is given. Tests of one file that share it cannot be run apart. */
  filter: string;
  /** Only where the runner needs it to tell the test from another. */
  line?: number;
  /** Other files that the runner would take this one's path to mean as well. */
  lookalikes?: string[];
  project?: string;
}

/** What is run in place of the whole test command: one test, or those that have to stay together. */
export interface SuiteTest {
  /** No two of a suite have the same. */
  name: string;
  /** Absent for the whole suite. */
  selection?: TestSelection;
}

/** Tests of one file. */
export interface TestSelection {
  /** Which of the command's runners has them, counted from 0. */
  runner: number;
  tests: [ListedTest, ...ListedTest[]];
  /** Also whatever else the file has today, such as a test whose name changes. */
  wholeFile?: boolean;
}

/** Why a run says nothing about the tests that were selected, whatever its exit code. */
export type Misselection = 'skipped' | 'missing' | 'others';

/** What became of the tests that were selected, where their runner reports it. */
export interface SelectionFate {
  misselection?: Misselection;
  /** The ids of those that ran. */
  ranTests?: string[];
  /** They were skipped because their source or the user's own filter says so. */
  switchedOff?: boolean;
}

/** One test's part in a run whose suite was split. */
export interface TestPart {
  name: string;
  healthy: Execution;
  /** By the id of each call that is faulted in another test: that test, and its id for the call. */
  shared: Record<string, { test: string; call: string }>;
}

// What a search keeps beside its executions, so that a later one can tell which of them still hold.
import type { RoleType } from './difference';
import type { CallShape } from '../../wire/call';
import type { Harm } from './difference';
import type { Lessons } from './recording';
import type { ListedTest } from './suite';

/** Digests of all that an execution may depend on, apart from the options and Heckler itself. */
export interface Ingredients {
  /** The inherited variables, and the files that belong to no one service or test. */
  common: string;
  /** By name: each service's definition, image and files. */
  services: Record<string, string>;
  /** By the path that their runner gives, the files of tests that no other file loads. */
  testFiles: Record<string, string>;
}

/** One way in which the app handles a request. Its fields are digests. */
export interface RequestKind {
  route: string;
  /** Differs with the calls that are made for it. */
  kind: string;
  /** The same without its reads of stores, which come and go as the app's caches expire. */
  gist: string;
}

/** A test, a file of tests or the whole suite, as it was listed. */
export interface ListedUnit {
  name: string;
  /** Absent where the tests of other files may run with it. */
  file?: string;
}

export interface Remembered {
  /** The same for searches with the same test command, options and bound. */
  key: string;
  /** Changes with Heckler's own code. */
  heckler: string;
  /** Absent if they were too many to read, or if the code changed while the search ran. */
  ingredients?: Ingredients;
  /** The files that the app or the test wrote during the healthy runs. */
  outputs: string[];
  /** The files that this command's own output was sent to. */
  printedTo?: string[];
  /** Empty where the suite was not split. */
  units: ListedUnit[];
  /** What the runners listed, which takes about as long as the suite. Absent if it holds a secret. */
  listed?: ListedTest[][];
  /** For a run of the whole suite. They are redacted. */
  lessons: Lessons;
  /** The operations with volatile parts. */
  templates: { template: string; to?: string }[];
  /** By name, whether the records were taken for internal ones. */
  roles: Record<string, { type: RoleType }>;
  /** The sentences that learning the tests gave. */
  notices: string[];
  /** Whether the app was ever seen to try a failed call again after its execution had ended. */
  retriesLate?: boolean;
  /** Of one healthy run of the whole command. Absent if that did not pass. */
  requests?: RequestKind[];
}

/** An entry request whose calls the baseline has not searched. */
export interface ChangedRequest {
  test?: string;
  call: string;
}

/** An execution of the baseline that kept it from passing. */
export interface EarlierProblem {
  execution: string;
  outcome: string;
  harm?: Harm;
  calls: CallShape[];
  sentence: string;
}

export interface SearchScope {
  /** Their plans go first. */
  changed: ChangedRequest[];
  /** No others are searched. */
  onlyChanged: boolean;
}

/** How a run stands to the baseline that it began with. */
export interface SinceBaseline extends SearchScope {
  run: string;
  commit: string | null;
  problems: EarlierProblem[];
}

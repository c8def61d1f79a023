// The questions that are about no one outcome. Each is asked once, and answered for the whole project.
import type { Decision, Reasoned } from './decision';

export const PROJECT_KINDS = ['records', 'blind-spot'] as const;

export type ProjectKind = (typeof PROJECT_KINDS)[number];

/** What such a question is about. Its id comes from both fields, so neither may vary between runs. */
export interface Matter {
  /** Of records: `table`, `column`, `keys` or `files`. Of a blind spot: why it was not tried. */
  type: string;
  name: string;
}

/** Something that the tests set off, and that Heckler could not try. It becomes a `blind-spot` question. */
export interface Untried extends Matter {
  /** One sentence: what was not tried, and why. */
  text: string;
  /** One sentence: how to have it tried. */
  remedy: string;
  /** Kinds of call that a worker made, perhaps only because its job overtook a slow request. */
  workerCalls?: string[];
  /** The name of a graver blind spot with the same cause, whose question and answer take this one in. */
  partOf?: string;
  /** A file that was seen to be a request log. It is a blind spot only if its records are said to matter. */
  isRequestLog?: true;
}

export interface ProjectAnswer extends Matter, Reasoned, Pick<Decision, 'answer' | 'file'> {
  /** That of its question. The name cannot give it, since a customer's data there is concealed. */
  id: string;
  kind: ProjectKind;
}

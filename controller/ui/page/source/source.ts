import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Decided } from '../../../app/decisions/decided';
import type { PolicyInput } from '../../../app/decisions/policy';
import type { ProjectAnswersInput } from '../../../app/decisions/project-answers';
import type { ChangeInput } from '../../../app/decisions/reconsider';
import type { Answered, DecisionInput } from '../../../app/decisions/decide';
import type { ExecutionDetail } from '../../../model/result/detail';
import type { RunResult } from '../../../model/result/run';
import { visibleText } from '../../text/visible-text';

export interface PageSnapshot {
  /** Absent until a run has been read. */
  result?: RunResult;
  /** Why the result is absent or may be out of date. */
  trouble?: { code: string; text: string };
}

/** Where the page gets a run: from its own file, or from the controller. */
export interface Source {
  /** Calls the listener with each new snapshot, for as long as the page is open. */
  follow(listener: (snapshot: PageSnapshot) => void): void;
  detail(execution: string): Promise<ExecutionDetail>;
  /** Absent in a report. */
  answers?: Answers;
}

export interface Answers {
  decide(input: DecisionInput): Promise<Answered>;
  policy(input: PolicyInput): Promise<Decided>;
  project(input: ProjectAnswersInput): Promise<Decided>;
  change(decision: string, input: ChangeInput): Promise<Decided>;
  takeBack(decision: string): Promise<Decided>;
}

/** False while the server does not answer. */
export const ReachableContext = createContext(true);

export const SourceContext = createContext<Source | null>(null);

export const useSource = (): Source => useContext(SourceContext) as Source;

/** All data enters the page through here, so no view can show a raw control character. */
export function parseVisibly<T>(json: string): T {
  // Most runs hold no such character, escaped or not, and need no second pass.
  const isPlain = !/\\[bfru]/.test(json) && visibleText(json) === json;
  return (isPlain ? JSON.parse(json) : madeVisible(JSON.parse(json))) as T;
}

function madeVisible(value: unknown): unknown {
  if (typeof value === 'string') return visibleText(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(madeVisible);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [visibleText(key), madeVisible(inner)]),
  );
}

import { HecklerError } from '../../../wire/errors';
import { outcomeId } from '../../analysis/outcome/outcome-id';
import { planId } from '../../analysis/search/plan';
import { uniqueBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import type { Plan } from '../../model/plan';
import { readDecisions } from '../../store/decisions';
import { readFailures } from '../../store/failures';
import { runFolders } from '../../store/runs';
import { currentRuns } from '../judged-runs';
import { testIdentities } from './test-identity';

export interface RetainedCase {
  id: string;
  plan: Plan;
  /** How its test was run. */
  run: Invocation;
  decision?: string;
}

/** Every retained case, the original failures first: forbidden outcomes, then undecided ones. */
export function retainedCases(root: string): RetainedCase[] {
  return onceForEachTest(root, withRepeats(root));
}

function onceForEachTest(root: string, cases: RetainedCase[]): RetainedCase[] {
  const testOf = testIdentities(root);
  return uniqueBy(cases, ({ id, run }) => `${id} ${testOf(run)}`);
}

function withRepeats(root: string): RetainedCase[] {
  const decisions = readDecisions(root);
  const decided = (answer: string): Omit<RetainedCase, 'id'>[] =>
    decisions
      .filter((decision) => decision.answer === answer)
      .flatMap(({ id, cases, run }) =>
        cases.filter(({ retired }) => !retired).map(({ plan }) => ({ plan, run, decision: id })),
      );
  return [...decided('forbid'), ...readFailures(root), ...decided('allow')].map((found) => ({
    ...found,
    id: planId(found.plan),
  }));
}

/** The cases that ids name: a case, a decision, or an execution or question of the last run. */
export function selectCases(root: string, ids: string[]): RetainedCase[] {
  const retained = withRepeats(root);
  const recent = (id: string): RetainedCase[] =>
    (runFolders(root).length > 0 ? currentRuns(root) : []).flatMap(({ header, executions }) =>
      [...executions.values()]
        .filter((execution) => execution.id === id || outcomeId(execution.outcome) === id)
        .map((execution) => ({ id: execution.id, plan: execution.plan, run: header.invocation })),
    );
  const selected = ids.flatMap((id) => {
    const found = [
      ...recent(id),
      ...retained.filter((known) => known.id === id || known.decision === id),
    ];
    if (found.length > 0) return found;
    throw new HecklerError(
      'unknown-case',
      `There is no case, execution, question or decision "${id}".`,
      'List them with `heckler questions` or `heckler summary`.',
    );
  });
  return onceForEachTest(root, selected);
}

import type { RunResult } from '../../model/result/run';
import { countStates, plansOf } from '../text/plans';

const MOST_IN_A_LIST = 10;

/** What an agent needs of a run in order to act: no executions, and only the head of each list. */
export function briefOf(result: RunResult): object {
  const { status, headline, state, error, basis, controls, next } = result;
  const lists = {
    findings: result.findings,
    questions: result.questions,
    survivingControls: controls.survivors
      .filter(({ waiver }) => waiver === undefined)
      .map(({ id, change }) => ({ id, change })),
    inconclusive: result.executions
      .filter(({ verdict }) => verdict === 'inconclusive')
      .map(({ id, reasons }) => ({ id, reasons })),
    goneCases: result.cases.filter((retained) => retained.state === 'gone'),
    decisionProblems: result.decisions.flatMap(({ id, problem }) =>
      problem ? [{ id, ...problem }] : [],
    ),
    warnings: result.warnings.map(({ id, sentence }) => ({ id, sentence })),
    notices: result.notices,
    notIntercepted: result.notIntercepted,
  };
  const entries = Object.entries(lists);
  return {
    status,
    headline,
    state,
    error,
    bound: result.bound.sentence,
    basis,
    offer: result.offer,
    plans: Object.fromEntries(countStates(plansOf(result))),
    controls: { ...controls, survivors: undefined },
    ...Object.fromEntries(entries.map(([name, list]) => [name, list.slice(0, MOST_IN_A_LIST)])),
    leftOut: Object.fromEntries(
      entries
        .filter(([, list]) => list.length > MOST_IN_A_LIST)
        .map(([name, list]) => [name, list.length - MOST_IN_A_LIST]),
    ),
    next,
  };
}

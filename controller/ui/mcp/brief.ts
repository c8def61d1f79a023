// An agent's context is small, and a real app's run is not. Each answer keeps the head of each list.
import type { Decided } from '../../app/decisions/decided';
import type { BareExplanation, Explanation } from '../../model/result/explanation';
import type { Question } from '../../model/result/question';
import type { RunResult } from '../../model/result/run';
import { callsNearFault } from '../text/calls';
import { decidedDocument, questionsDocument } from '../text/documents';
import { countStates, plansOf } from '../text/plans';
import { ofKind } from '../text/questions';

const MOST_IN_A_LIST = 10;
const MOST_SHORT_QUESTIONS = 25;
const MOST_EXAMPLES = 3;

/** What an agent needs of a run in order to act. */
export function briefOf(result: RunResult): object {
  const { status, headline, state, error, basis, controls, next } = result;
  const lists = {
    findings: result.findings.map((finding) => ({
      ...finding,
      executions: finding.executions.slice(0, MOST_EXAMPLES),
    })),
    repaired: result.baseline?.repaired ?? [],
    mustBeTried: result.mustBeTried ?? [],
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
  const { questions, leftOut } = headOf(result.questions);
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
    questions,
    ...Object.fromEntries(entries.map(([name, list]) => [name, list.slice(0, MOST_IN_A_LIST)])),
    leftOut: {
      ...leftOut,
      ...Object.fromEntries(
        entries
          .filter(([, list]) => list.length > MOST_IN_A_LIST)
          .map(([name, list]) => [name, list.length - MOST_IN_A_LIST]),
      ),
    },
    next,
  };
}

export const briefQuestions = (result: RunResult, skip = 0): object => ({
  ...questionsDocument(result),
  ...headOf(result.questions.slice(skip)),
});

export const briefDecided = (decided: Decided): object => ({
  ...decidedDocument(decided),
  ...headOf(decided.result?.questions ?? []),
});

export function briefExplanation(explanation: Explanation | BareExplanation): object {
  const question = explanation.question && briefQuestion(explanation.question);
  if (!('execution' in explanation)) return { ...explanation, question };
  const calls = callsNearFault(explanation.calls);
  const more = explanation.calls.length - calls.length;
  return { ...explanation, question, calls, leftOut: more > 0 ? { calls: more } : undefined };
}

/** The first of each kind, so that many outcomes never hide the records and blind spots. */
function headOf(all: Question[]): { questions: Question[]; leftOut: { questions?: number } } {
  const questions = [
    ...ofKind(all, 'outcome').slice(0, MOST_IN_A_LIST),
    ...all.filter(({ kind }) => kind !== 'outcome').slice(0, MOST_SHORT_QUESTIONS),
  ].map(briefQuestion);
  const more = all.length - questions.length;
  return { questions, leftOut: more > 0 ? { questions: more } : {} };
}

/** `show` has the details of the effects. */
function briefQuestion(question: Question): Question & { ways?: number } {
  const { executions, when, effects } = question;
  return {
    ...question,
    executions: executions.slice(0, MOST_EXAMPLES),
    when: when.slice(0, MOST_EXAMPLES),
    ways: when.length > MOST_EXAMPLES ? when.length : undefined,
    effects: effects
      .filter(({ change }) => change !== 'same')
      .slice(0, MOST_IN_A_LIST)
      .map((effect) => ({ ...effect, details: [] })),
  };
}

// How the recorded decisions and retained cases fared in a run.
import { relative } from 'node:path';
import type { Decision } from '../../model/decision';
import { groupBy } from '../../model/group';
import type { CaseResult, DecisionResult } from '../../model/result/decision';
import type { RunHeader } from '../../model/run-header';
import { planId } from '../search/plan';
import { planClauses, planPhrase, ruleClause } from '../wording/sentences';
import type { Coverage } from './coverage';
import { isGone, problemsOf } from './decision-problems';
import type { Judged } from './judged';
import { subjectId } from './subject';

type ById = ReadonlyMap<string, Judged>;

export function caseResults(header: RunHeader, coverage: Coverage, judged: ById): CaseResult[] {
  const decided = coverage.decisions.flatMap(({ decision, cases }) =>
    [...cases.values()].map(({ storedId: id, plan }) => ({ id, plan, decision: [decision.id] })),
  );
  const all = [...header.retained.map((retained) => ({ ...retained, decision: [] })), ...decided];
  return [...groupBy(all, ({ plan }) => planId(plan))].map(([execution, group]) => {
    const [{ id, plan }] = group;
    const ran = judged.get(execution);
    const unrun = coverage.belongsToTest(plan) ? 'pending' : 'other-test';
    return {
      id,
      description: planPhrase(plan),
      state: ran ? (isGone(ran) ? 'gone' : ran.verdict) : unrun,
      execution: ran && execution,
      decisions: group.flatMap(({ decision }) => decision),
    };
  });
}

export function decisionResults(root: string, coverage: Coverage, judged: ById): DecisionResult[] {
  const problems = problemsOf(coverage, judged);
  return coverage.decisions.map(({ decision, cases }) => ({
    ...describeDecision(root, decision, [...cases.values()]),
    problem: problems.get(decision),
  }));
}

/** `cases` are those that have not been retired. */
export function describeDecision(
  root: string,
  decision: Decision,
  cases = decision.cases.filter(({ retired }) => !retired),
): DecisionResult {
  const { id, file, answer, reason, by, agent, at, change, edited, says, subject } = decision;
  const clauses = [
    ...planClauses(cases.map(({ plan }) => plan)),
    ...decision.rules.map(ruleClause),
    ...(subject.type === 'harm' ? [ruleClause(subject.faults)] : []),
  ];
  const when =
    clauses.length > 0 ? `When ${clauses.join('; or when ')}` : 'With every case retired';
  return {
    id,
    file: relative(root, file),
    answer,
    requirement: `${when}: it ${answer === 'allow' ? 'may' : 'must not'} happen that ${says}.`,
    reason,
    by,
    agent,
    at,
    change,
    edited,
    harm: 'harm' in subject ? subject.harm : undefined,
    question: subject.type === 'harm' ? undefined : subjectId(subject),
    policy: subject.type === 'harm' || undefined,
  };
}

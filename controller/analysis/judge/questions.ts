import type { Execution } from '../../model/execution';
import { compare } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Finding, Question } from '../../model/result/question';
import { customerSentence, effectsOf, severityOf } from '../outcome/format-1/effects';
import { faultKey } from '../search/plan';
import { outcomeClause, planClauses } from '../wording/sentences';
import { isOpen, type Judged, replayCommand, sentenceOf } from './judged';

type Group = [Judged, ...Judged[]];

const isFailure = ({ verdict }: Judged): boolean => verdict === 'failed' || verdict === 'forbidden';

/** Gives each failing plan the smallest of its own subsets that fails with the same outcome. */
export function markCauses(all: Judged[]): void {
  for (const group of groupBy(all.filter(isFailure), ({ outcome }) => outcome).values()) {
    const smallest: Judged[] = [];
    for (const judged of group.sort((a, b) => a.execution.plan.length - b.execution.plan.length)) {
      const faults = new Set(judged.execution.plan.map(faultKey));
      const cause = smallest.find(({ execution }) =>
        execution.plan.every((fault) => faults.has(faultKey(fault))),
      );
      if (cause) judged.cause = cause.execution.id;
      else smallest.push(judged);
    }
  }
}

export function questionsOf(all: Judged[], healthy: Execution, observations: string[]): Question[] {
  return worstFirst(
    groupBy(all.filter(isOpen), ({ outcome }) => outcome),
    healthy,
  ).map((group) => {
    const [{ outcome: id, execution }] = group;
    const plans = group.filter(({ cause }) => !cause).map((judged) => judged.execution.plan);
    const testFailed = group.some(({ verdict }) => verdict === 'failed');
    const decide = (answer: string): string => `heckler decide ${id} ${answer} --reason "..."`;
    return {
      id,
      executions: group.map((judged) => judged.execution.id),
      text: `Is it acceptable that ${outcomeClause(execution.outcome, healthy.outcome)}?`,
      customer: customerSentence(execution.outcome, healthy.outcome),
      effects: effectsOf(execution.outcome, healthy.outcome, observations),
      when: planClauses(plans.length > 0 ? plans : [execution.plan]),
      kinds: [...new Set(group.flatMap((judged) => judged.execution.plan.map(({ kind }) => kind)))],
      testFailed,
      options: [
        {
          answer: 'allow',
          meaning: `This outcome is acceptable under these faults${testFailed ? ', and the test is too strict' : ''}.`,
          command: decide('allow'),
        },
        {
          answer: 'forbid',
          meaning: `It must not happen: the app has to change${testFailed ? '' : ', and the test missed it'}.`,
          command: decide('forbid'),
        },
      ],
    };
  });
}

export function findingsOf(all: Judged[], healthy: Execution): Finding[] {
  const typeOf = ({ verdict }: Judged): Finding['type'] =>
    verdict === 'failed' || verdict === 'forbidden' ? verdict : 'crash';
  const found = all.filter(
    (judged) =>
      !judged.cause &&
      (isFailure(judged) || (judged.execution.outcome.crashed && judged.verdict !== 'allowed')),
  );
  return worstFirst(
    groupBy(found, (judged) => `${judged.verdict} ${judged.outcome}`),
    healthy,
  ).map((group) => {
    const [first] = group;
    const { id, outcome } = first.execution;
    const crash =
      first.verdict === 'inconclusive' ? ` ${outcome.crashed?.join(', ')} crashed.` : '';
    return {
      type: typeOf(first),
      sentence: `${sentenceOf(first, healthy)}${crash}`,
      executions: group.map(({ execution }) => execution.id),
      flaky: group.every(({ execution }) => execution.flaky),
      question: isOpen(first) ? first.outcome : undefined,
      decision: first.decision?.id,
      replay: replayCommand(id),
    };
  });
}

function worstFirst(groups: Map<string, Group>, healthy: Execution): Group[] {
  const badness = (group: Group): number =>
    severityOf(group[0].execution.outcome, healthy.outcome) +
    (group.some(isFailure) ? 10 : 0) +
    (group[0].verdict === 'forbidden' ? 1000 : 0);
  return [...groups.values()]
    .map((group) => ({ group, badness: badness(group) }))
    .sort((a, b) => b.badness - a.badness || compare(a.group[0].outcome, b.group[0].outcome))
    .map(({ group }) => group);
}

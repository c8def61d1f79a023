import { compare } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { Outcome } from '../../model/outcome';
import type { Finding, Question } from '../../model/result/question';
import { plainnessOf } from '../outcome/finding/harm';
import { harmOf, severityOf, topicId } from '../outcome/outcome-id';
import { faultKey } from '../search/plan';
import { describeOutcome, type OutcomeWording, titleOf } from '../wording/outcomes';
import { firstUnique } from '../wording/quantities';
import { planClause, planClauses } from '../wording/sentences';
import { Habits } from './causes';
import { isOpen, type Judged, replayCommand, sentenceOf } from './judged';

type Group = [Judged, ...Judged[]];

const isFailure = ({ verdict }: Judged): boolean => verdict === 'failed' || verdict === 'forbidden';

const isFlaky = (group: Group): boolean => group.every(({ execution }) => execution.flaky);

function testsOf(group: Group): string[] | undefined {
  const names = new Set(group.flatMap(({ execution }) => execution.testName ?? []));
  return names.size > 0 ? [...names] : undefined;
}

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

/** Gives each open execution its question, which takes the id of one of its outcomes. */
export function markQuestions(all: Judged[]): void {
  const habits = new Habits(all.map(({ execution }) => execution));
  const outcomes = [...groupBy(all.filter(isOpen), ({ outcome }) => outcome).values()].map(
    (group) => {
      const { outcome } = group[0].execution;
      const cause = group.map(({ execution }) => habits.causeOf(execution)).find(Boolean);
      return {
        group,
        cause,
        topic: topicId(outcome),
        key: `${cause?.spansHarms ?? harmOf(outcome)} ${cause?.sentence}`,
      };
    },
  );
  const byCause = groupBy(outcomes, ({ key }) => key);
  const isJoined = ({ key, cause }: (typeof outcomes)[number]): boolean =>
    uniqueBy(byCause.get(key) ?? [], ({ topic }) => topic).length >=
    (cause?.fewestTopics ?? Infinity);
  for (const alike of groupBy(outcomes, (it) => (isJoined(it) ? it.key : it.topic)).values()) {
    const asked = alike.flatMap(({ group }) => group);
    const [question] = asked.map(({ outcome }) => outcome).sort(compare);
    const habit = isJoined(alike[0]) ? alike[0].cause?.sentence : undefined;
    for (const judged of asked) Object.assign(judged, { question, habit });
  }
}

/** The one that tells most of the harm comes first. */
function topicsOf(open: Judged[]): Group[] {
  const topics = [...groupBy(open, ({ execution }) => topicId(execution.outcome)).values()];
  const by = (measure: (outcome: Outcome) => number, a: Group, b: Group): number =>
    measure(b[0].execution.outcome) - measure(a[0].execution.outcome);
  return topics.sort((a, b) => by(plainnessOf, a, b) || by(severityOf, a, b));
}

const wordingOf = (group: Group, alike = 0): OutcomeWording =>
  describeOutcome(
    group[0].execution.outcome,
    uniqueBy(group, ({ outcome }) => outcome).map(({ execution }) => execution.outcome),
    alike,
  );

export function questionsOf(all: Judged[]): Question[] {
  const open = topicsOf(all.filter(isOpen)).flat();
  const groups = worstFirst(groupBy(open, ({ question = '' }) => question));
  const topics = groups.map((group) => topicsOf(group) as [Group, ...Group[]]);
  const wordings = topics.map(([lead, ...others]) => wordingOf(lead, others.length));
  // Questions that would read alike say more, and as a last resort give their ids.
  const texts = firstUnique(
    wordings.map(({ question, fullQuestion, routedQuestion }, index) => [
      ...[question, fullQuestion, routedQuestion],
      `${question} (${groups[index]?.[0].question})`,
    ]),
  );
  return groups.map((group, index) => {
    const [{ question: id = '', execution, habit }] = group;
    const described = wordings[index] as OutcomeWording;
    const others = topics[index]?.slice(1).map((topic) => wordingOf(topic).routedQuestion);
    const plans = group.filter(({ cause }) => !cause).map((judged) => judged.execution.plan);
    const testFailed = group.some(({ verdict }) => verdict === 'failed');
    const decide = (answer: string): string => `heckler decide ${id} ${answer} --reason "..."`;
    return {
      id,
      kind: 'outcome',
      executions: group.map((judged) => judged.execution.id),
      harm: harmOf(execution.outcome),
      text: texts[index] ?? '',
      ...(habit && { cause: habit, also: others }),
      customer: described.customer,
      effects: described.effects(),
      when: planClauses(plans.length > 0 ? plans : [execution.plan]),
      tests: testsOf(group),
      kinds: [...new Set(group.flatMap((judged) => judged.execution.plan.map(({ kind }) => kind)))],
      testFailed,
      flaky: isFlaky(group) || undefined,
      earlier: earlierAnswersOf(group),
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

function earlierAnswersOf(group: Group): Question['earlier'] {
  const decisions = [...new Set(group.flatMap(({ earlier }) => earlier))];
  if (decisions.length === 0) return undefined;
  return decisions.map(({ id, answer, reason, by, says }) => ({ id, answer, reason, by, says }));
}

export function findingsOf(all: Judged[]): Finding[] {
  const typeOf = ({ verdict }: Judged): Finding['type'] =>
    verdict === 'failed' || verdict === 'forbidden' ? verdict : 'crash';
  const found = all.filter(
    (judged) =>
      !judged.cause &&
      (isFailure(judged) || (judged.execution.outcome.crashed && judged.verdict !== 'allowed')),
  );
  return worstFirst(groupBy(found, (judged) => `${judged.verdict} ${judged.outcome}`)).map(
    (group) => {
      const [first] = group;
      const { id, plan, outcome } = first.execution;
      const crash =
        first.verdict === 'inconclusive' ? ` ${outcome.crashed?.join(', ')} crashed.` : '';
      return {
        type: typeOf(first),
        sentence: `${sentenceOf(first)}${crash}`,
        ...(first.verdict !== 'inconclusive' && {
          harm: harmOf(outcome),
          title: titleOf(outcome),
          when: planClause(plan),
        }),
        executions: group.map(({ execution }) => execution.id),
        tests: testsOf(group),
        flaky: isFlaky(group),
        question: first.question,
        decision: first.decision?.id,
        replay: replayCommand(id),
      };
    },
  );
}

function worstFirst(groups: Map<string, Group>): Group[] {
  const badness = (group: Group): number =>
    severityOf(group[0].execution.outcome) +
    plainnessOf(group[0].execution.outcome) +
    (group.some(isFailure) ? 10 : 0) +
    (group[0].verdict === 'forbidden' ? 1_000_000 : 0);
  return [...groups.values()]
    .map((group) => ({ group, badness: badness(group) }))
    .sort((a, b) => b.badness - a.badness || compare(a.group[0].outcome, b.group[0].outcome))
    .map(({ group }) => group);
}

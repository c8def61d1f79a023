// The `records` and `blind-spot` questions of a run, and what their answers come to.
import { FILE_STORE } from '../../../wire/file-site';
import { relative } from 'node:path';
import type { Records } from '../../model/difference';
import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { Matter, ProjectAnswer, ProjectKind, Untried } from '../../model/project-question';
import type { DecisionResult } from '../../model/result/decision';
import type { Question } from '../../model/result/question';

const MEANINGS: Record<ProjectKind, Record<ProjectAnswer['answer'], string>> = {
  records: {
    allow: 'They do not matter, whatever becomes of them under a fault.',
    forbid: 'They matter, so a difference in them counts as any other effect does.',
  },
  'blind-spot': {
    allow: 'A run may pass without trying this.',
    forbid: 'It has to be tried: until it is, a run is incomplete.',
  },
};

/** Also the id of its answer. */
export const matterId = (kind: ProjectKind, { type, name }: Matter): string =>
  fingerprint([kind, type, name]);

/** The answers of a project. Where two files disagree, as after a merge, the forbid holds. */
export class ProjectAnswers {
  private readonly byId: Map<string, ProjectAnswer>;

  constructor(answers: ProjectAnswer[]) {
    const forbidsLast = answers.toSorted((a, b) => compare(a.answer, b.answer));
    this.byId = new Map(forbidsLast.map((answer) => [answer.id, answer]));
  }

  get all(): ProjectAnswer[] {
    return [...this.byId.values()];
  }

  about(kind: ProjectKind, matter: Matter): ProjectAnswer['answer'] | undefined {
    return this.byId.get(matterId(kind, matter))?.answer;
  }
}

const distinctUntried = (untried: Untried[]): Untried[] =>
  uniqueBy(untried, (one) => matterId('blind-spot', one));

/**
 * Sets the request logs apart, as records. One test or run may show what a file is where another
 * cannot, so an allow of either question about it answers both.
 */
export function withoutRequestLogs(
  untried: Untried[],
  answers: ProjectAnswers,
): { blindSpots: Untried[]; aboutLogs: Question[] } {
  const asRecords = ({ name }: Untried): Matter => ({ type: 'files', name });
  const answerAsRecords = (one: Untried): ProjectAnswer['answer'] | undefined =>
    answers.about('records', asRecords(one));
  const open = distinctUntried(untried.filter(({ isRequestLog }) => isRequestLog)).filter(
    (log) => !answerAsRecords(log) && !answerTo(log, answers),
  );
  return {
    blindSpots: untried.filter(
      (one) => answerAsRecords(one) !== 'allow' && !open.some(({ name }) => name === one.name),
    ),
    aboutLogs: open.map((log) => ({
      ...questionAbout('records', asRecords(log), log.text),
      suggested: 'allow',
    })),
  };
}

export function blindSpotQuestions(untried: Untried[], answers: ProjectAnswers): Question[] {
  const open = distinctUntried(untried).filter((one) => !answerTo(one, answers));
  return open
    .filter((one) => !open.some((whole) => isPartOf(one, whole)))
    .map((whole) => {
      const parts = open.filter((one) => isPartOf(one, whole));
      const covered = parts.map(({ text }) => `An answer also covers this: ${text}`);
      const remedy = [whole.remedy, ...covered].join(' ');
      return { ...questionAbout('blind-spot', whole, whole.text), remedy };
    });
}

const isPartOf = (one: Untried, { type, name }: Untried): boolean =>
  one.type === type && one.partOf === name;

const answerTo = (one: Untried, answers: ProjectAnswers): ProjectAnswer['answer'] | undefined =>
  answers.about('blind-spot', one) ??
  answers.about('blind-spot', { type: one.type, name: one.partOf ?? one.name });

/** The blind spots that a person has refused to accept. Undefined if there is none. */
export function unaccepted(untried: Untried[], answers: ProjectAnswers): Untried[] | undefined {
  const refused = untried.filter((one) => answerTo(one, answers) === 'forbid');
  return refused.length > 0 ? distinctUntried(refused) : undefined;
}

/** Those that look like nothing familiar come first, since they need most thought. */
export function recordsQuestions(all: { records: Records[]; execution: Execution }[]): Question[] {
  const open = all.flatMap(({ records, execution }) => records.map((one) => ({ one, execution })));
  return [...groupBy(open, ({ one }) => matterId('records', one)).values()]
    .map((group) => {
      const [{ one }] = group;
      const guess = one.looksLike ? ` It looks like ${one.looksLike}.` : '';
      const text = `Faults change ${recordsPhrase(one)}, which no customer was seen to meet.${guess}`;
      return {
        ...questionAbout('records', one, text),
        executions: group.map(({ execution }) => execution.id),
        suggested: one.looksLike ? ('allow' as const) : undefined,
      };
    })
    .sort((a, b) => Number(!!a.suggested) - Number(!!b.suggested) || compare(a.text, b.text));
}

const recordsPhrase = ({ type, name }: Matter): string =>
  `the ${type} ${name.replace(`${FILE_STORE} `, '')}`;

/** It has every field of a question about an outcome, so that a script can read all kinds alike. */
function questionAbout(kind: ProjectKind, { type, name }: Matter, text: string): Question {
  const id = matterId(kind, { type, name });
  return {
    id,
    kind,
    about: { type, name },
    text,
    executions: [],
    customer: '',
    effects: [],
    when: [],
    kinds: [],
    testFailed: false,
    options: (['allow', 'forbid'] as const).map((answer) => ({
      answer,
      meaning: MEANINGS[kind][answer],
      command: `heckler decide ${id} ${answer} --reason "..."`,
    })),
  };
}

export function describeAnswer(root: string, given: ProjectAnswer): DecisionResult {
  const { id, kind, type, name, answer, reason, by, agent, at, file } = given;
  const subject =
    kind === 'records'
      ? `The records in ${recordsPhrase(given)}`
      : `The blind spot ${name} (${type.replaceAll('-', ' ')})`;
  return {
    id,
    kind,
    file: relative(root, file),
    answer,
    requirement: `${subject}. ${MEANINGS[kind][answer]}`,
    reason,
    by,
    agent,
    at,
    question: id,
  };
}

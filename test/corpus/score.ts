// Compares a run's questions with the labels of its app.
import { faultsOf } from './labels';

/** A question with one of these says that no customer was harmed. */
const HARMLESS = [undefined, 'clean-failure', 'internal-only'];

/** The questions that claim harm or a blind spot, ranked from 1, each with the labels that it shows. */
export function labelQuestions({ questions, executions }, { bugs, tolerated }) {
  const byId = new Map(executions.map((execution) => [execution.id, execution]));
  return questions
    .filter(({ kind, harm }) => kind === 'blind-spot' || !HARMLESS.includes(harm))
    .map((question, index) => {
      const faults = question.executions.map((id) => faultsOf(byId.get(id)));
      const isBlindSpot = question.kind === 'blind-spot';
      const isShown = ({ when, harm, orBlindSpot }) =>
        isBlindSpot
          ? orBlindSpot?.test(question.text)
          : harm.includes(question.harm) && faults.some((fault) => when.test(fault));
      const shows = [...bugs, ...tolerated].filter(isShown).map(({ what }) => what);
      const isFalse = !isBlindSpot && shows.length === 0;
      return { ...question, rank: index + 1, faults, shows, isFalse };
    });
}

export function scoreOf(result, labels) {
  const questions = labelQuestions(result, labels);
  const rankOf = (what) => questions.find(({ shows }) => shows.includes(what))?.rank ?? null;
  return {
    /** Null for a bug that was missed. */
    ranks: Object.fromEntries(labels.bugs.map(({ what }) => [what, rankOf(what)])),
    falseFindings: questions.filter(({ isFalse }) => isFalse).length,
    questions: questions.length,
    inconclusive: result.executions.filter(({ verdict }) => verdict === 'inconclusive').length,
  };
}

/** A sentence for each way in which a score is worse. Known bugs may change places with each other. */
export function regressions(score, saved) {
  const found = Object.keys(saved.ranks).filter((bug) => saved.ranks[bug] !== null);
  const lastRank = ({ ranks }) => Math.max(0, ...found.map((bug) => ranks[bug] ?? 0));
  const rise = (what, now, before) =>
    now > before ? [`${what} went from ${before} to ${now}.`] : [];
  return [
    ...found.filter((bug) => !score.ranks[bug]).map((bug) => `"${bug}" is now missed.`),
    ...rise('The rank of the last known bug', lastRank(score), lastRank(saved)),
    ...rise('False findings', score.falseFindings, saved.falseFindings),
    ...rise('Inconclusive executions', score.inconclusive, saved.inconclusive),
  ];
}

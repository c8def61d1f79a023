import { plural } from '../../controller/analysis/wording/quantities';
import { faultsOf } from './labels';
import { labelQuestions } from './score';

const MOST_FAULTS_SHOWN = 4;

/** With clean failures allowed and the records answered, an app should have no more questions. */
const MOST_FOR_A_TEST = 3;

const testsIn = ({ tests }) => tests?.length ?? 1;

const isCrowded = (result, { questions }) => questions > MOST_FOR_A_TEST * testsIn(result);

const missedIn = ({ ranks }) => Object.keys(ranks).filter((bug) => ranks[bug] === null);

/** One tape's figures, its missed bugs and its false findings. `all` adds the right findings. */
export function reportOf({ name, result, labels, score }, all = false): string[] {
  const ranks = Object.values(score.ranks).map((rank) => rank ?? '-');
  const figures = [
    `${result.executions.length - 1} executions`,
    score.inconclusive > 0 && `${score.inconclusive} inconclusive`,
    `${score.questions} questions for ${plural(testsIn(result), 'test')}`,
    `${score.falseFindings} false`,
    isCrowded(result, score) && `more than ${MOST_FOR_A_TEST} for each test`,
    ranks.length > 0 && `bugs at ranks ${ranks.join(' ')}`,
  ];
  const missed = labels.bugs.filter(({ what }) => score.ranks[what] === null);
  const questions = labelQuestions(result, labels).filter(({ isFalse }) => all || isFalse);
  return [
    `${name}: ${figures.filter(Boolean).join(', ')}`,
    ...missed.map((bug) => `  missed: ${bug.what} (${takenFor(bug, result)})`),
    ...questions.flatMap(({ rank, isFalse, text, faults, cause, also = [] }) => [
      `  ${rank}.${isFalse ? ' false:' : ''} ${text}`,
      ...(cause ? [cause, ...also] : []).map((line) => `     ${line}`),
      ...faults.slice(0, all ? Infinity : MOST_FAULTS_SHOWN).map((fault) => `       ${fault}`),
    ]),
  ];
}

function takenFor({ when }, { executions }) {
  const tried = executions.filter((execution) => when.test(faultsOf(execution)));
  const verdicts = new Set(tried.map(({ harm, verdict }) => harm ?? verdict));
  return tried.length > 0 ? `taken for ${[...verdicts].join(' or ')}` : 'not tried';
}

export function totalOf(scores): string {
  const sum = (count) => scores.reduce((total, score) => total + count(score), 0);
  const missed = sum((score) => missedIn(score).length);
  const bugs = sum(({ ranks }) => Object.keys(ranks).length);
  const wrong = sum(({ falseFindings }) => falseFindings);
  const asked = sum(({ questions }) => questions);
  return `${scores.length} tapes: ${missed} of ${bugs} bugs missed, and ${wrong} of ${asked} questions false.`;
}

import type { Verdict } from '../../model/result/execution';
import type { RunResult, RunStatus } from '../../model/result/run';
import { listOf, plural } from '../wording/quantities';

export const EXIT_CODES: Record<RunStatus, number> = {
  passed: 0,
  failed: 1,
  error: 2,
  'needs-decision': 3,
  incomplete: 4,
};

type Facts = Omit<RunResult, 'formatVersion' | 'status' | 'headline' | 'next'>;

/** Adds the status that the facts come to, in a word and a sentence, and the command to run next. */
export function conclude(facts: Facts): RunResult {
  const { executions, questions, pending, controls, state, error, seen, mustBeTried = [] } = facts;
  const isTooBlind =
    facts.strict === true && !!seen && seen.notRead.length + seen.notTied.length > 0;
  const count = (verdict: Verdict): number =>
    executions.filter((execution) => execution.verdict === verdict).length;
  const [failed, forbidden, inconclusive] = [
    count('failed'),
    count('forbidden'),
    count('inconclusive'),
  ];

  const blindSpots = questions.filter(({ kind }) => kind === 'blind-spot').length;

  let status: RunStatus = 'passed';
  if (error) status = 'error';
  else if (failed + forbidden + controls.survived > 0) status = 'failed';
  else if (questions.length > 0) status = 'needs-decision';
  else if (pending + inconclusive + mustBeTried.length > 0 || state !== 'finished' || isTooBlind)
    status = 'incomplete';

  const parts = [
    forbidden > 0 && `${forbidden} had a forbidden outcome`,
    failed > 0 && `${failed} failed the test`,
    count('question') > 0 && `${count('question')} passed with an outcome that nobody has approved`,
    inconclusive > 0 && `${inconclusive} ${inconclusive === 1 ? 'was' : 'were'} inconclusive`,
    count('allowed') > 0 && `${count('allowed')} had an allowed outcome`,
    count('recovered') > 0 && `${count('recovered')} recovered`,
  ].filter((part) => part !== false);
  const headline = [
    parts.length > 0
      ? `Of ${plural(executions.length - 1, 'faulted execution')}, ${listOf(parts)}.`
      : nothingTried(facts),
    controls.survived > 0 && `${plural(controls.survived, 'control')} survived.`,
    pending > 0 && `${plural(pending, 'plan')} pending.`,
    blindSpots > 0 && `${plural(blindSpots, 'blind spot')} to answer.`,
    mustBeTried.length > 0 && `${plural(mustBeTried.length, 'blind spot')} must still be tried.`,
    seen && `${seen.sentence}.`,
    isTooBlind && 'With --strict, such a blind spot cannot pass.',
  ]
    .filter(Boolean)
    .join(' ');
  return { formatVersion: 1, status, headline, ...facts, next: nextCommand(facts, status) };
}

const nothingTried = ({ command, pending }: Facts): string =>
  command === 'replay' && pending === 0
    ? 'There was no retained case to replay, so no fault was tried.'
    : 'No fault was tried.';

/** One command for all the cases whose call is gone, since rewording one statement ends several. */
export function retireCommand(cases: Facts['cases']): string | undefined {
  const ids = cases.filter(({ state }) => state === 'gone').map(({ id }) => id);
  return ids.length > 0 ? `heckler retire ${ids.join(' ')} --reason "..."` : undefined;
}

function nextCommand(
  { questions, findings, cases, controls, executions, command }: Facts,
  status: RunStatus,
): string {
  const retiring = retireCommand(cases);
  const survivor = controls.survivors.find(({ waiver }) => waiver === undefined);
  const unknown = executions.find(({ verdict }) => verdict === 'inconclusive');
  if (questions[0]) return `heckler show ${questions[0].id}`;
  if (findings[0]) return findings[0].replay;
  if (survivor) return `heckler show ${survivor.executions[0]}`;
  if (retiring) return retiring;
  if (unknown) return `heckler show ${unknown.id}`;
  return status === 'passed' && command === 'run' ? 'heckler summary' : 'heckler run';
}

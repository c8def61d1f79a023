import { explainIn } from '../../analysis/judge/explanation';
import { impliedChange } from '../../analysis/judge/new-decision';
import { decide, type DecisionInput } from '../../app/decisions/decide';
import type { Decided } from '../../app/decisions/decided';
import { decideHarm } from '../../app/decisions/policy';
import { answerForProject } from '../../app/decisions/project-answers';
import { openRun } from '../../app/judged-runs';
import { ANSWERS } from '../../model/decision';
import type { DecisionResult } from '../../model/result/decision';
import type { Question } from '../../model/result/question';
import type { JudgedRun, RunResult } from '../../model/result/run';
import { decidedLines } from '../terminal/decided';
import { explanationLines } from '../terminal/explanation';
import { BLANK, bullets, heading, print, section } from '../terminal/lines';
import { meaningLines, shortLines } from '../terminal/project-questions';
import { Prompt } from '../terminal/prompt';
import { statusLines } from '../terminal/result';
import { KIND_TITLES, ofKind } from '../text/questions';
import type { CommandAnswer, CommandCall } from './action';

/** One pass through the open questions. Each answer is recorded as it is given. */
interface Sitting {
  root: string;
  prompt: Prompt;
  signer: { by?: string; agent?: string };
  /** As it stands after the answers so far. */
  run: JudgedRun;
  record(decided: Decided): void;
}

/** Goes from the answers that settle most to those that need most thought. */
export async function review({
  root,
  options: { by, agent },
  signal,
}: CommandCall<{ by?: string; agent?: string }>): Promise<CommandAnswer> {
  const decisions: DecisionResult[] = [];
  const sitting: Sitting = {
    root,
    run: openRun(root),
    prompt: new Prompt(signal),
    signer: { by, agent },
    record(decided) {
      decisions.push(decided.decision, ...decided.others);
      print(process.stderr, decidedLines(decided));
      sitting.run = openRun(root);
    },
  };
  try {
    for (const step of [reviewPolicy, reviewProjectQuestions, reviewOutcomes])
      if ((await step(sitting)) === 'quit') break;
  } finally {
    sitting.prompt.close();
  }
  const { result } = sitting.run;
  const { status, questions, next } = result;
  return { json: { decisions, status, questions, next }, lines: [BLANK, ...statusLines(result)] };
}

async function reviewPolicy({
  root,
  prompt,
  signer,
  run,
  record,
}: Sitting): Promise<'quit' | void> {
  const policy = await offerPolicy(prompt, run.result);
  if (policy === 'quit') return policy;
  if (policy !== 'skip') record(decideHarm(root, { ...policy, ...signer }));
}

/** Records and blind spots share one screen, and are answered by their numbers. */
async function reviewProjectQuestions(sitting: Sitting): Promise<'quit' | void> {
  const { root, prompt, signer, run, record } = sitting;
  const listed = run.result.questions.filter(({ kind }) => kind !== 'outcome');
  for (const kind of ['blind-spot', 'records'] as const) {
    const own = ofKind(listed, kind);
    const items = own.flatMap((question) => shortLines(question, listed.indexOf(question) + 1));
    if (own[0])
      print(process.stderr, section(KIND_TITLES[kind], [...items, ...meaningLines(own[0])]));
  }
  let open = listed;
  for (const answer of ANSWERS) {
    const chosen = open.length > 0 ? await pick(prompt, answer, listed, open) : [];
    if (chosen === null) return 'quit';
    if (chosen.length === 0) continue;
    const reason = await askWhy(prompt);
    if (reason === null) return 'quit';
    const questions = chosen.map(({ id }) => id);
    record(answerForProject(root, { questions, answer, reason, ...signer }));
    open = open.filter((question) => !chosen.includes(question));
  }
}

/** Null to quit. The numbers are those of `listed`. */
async function pick(
  prompt: Prompt,
  answer: string,
  listed: Question[],
  open: Question[],
): Promise<Question[] | null> {
  const all = open.length < listed.length ? 'all the rest' : 'all';
  for (;;) {
    const typed = await prompt.ask(`Which do you ${answer}? (numbers, ${all}, none, quit) [none]`);
    const text = (typed ?? 'quit').toLowerCase();
    if ('none'.startsWith(text)) return [];
    if ('quit'.startsWith(text)) return null;
    if (all.startsWith(text)) return open;
    const chosen = (text.match(/[^\s,]+/g) ?? []).map((number) => listed[Number(number) - 1]);
    if (chosen.every((question) => question && open.includes(question)))
      return open.filter((question) => chosen.includes(question));
    print(process.stderr, [{ text: 'Give the numbers of open questions, such as: 1 3' }]);
  }
}

async function reviewOutcomes(sitting: Sitting): Promise<'quit' | void> {
  const { root, prompt, signer, record } = sitting;
  const skipped = new Set<string>();
  for (;;) {
    const { run } = sitting;
    const question = ofKind(run.result.questions, 'outcome').find(({ id }) => !skipped.has(id));
    const explanation = question && explainIn(run, question.id);
    if (!question || !explanation) return;
    const evidence = explanationLines({ ...explanation, testOutput: '' });
    print(process.stderr, [...evidence, ...meaningLines(question, 0)]);

    const reply = await ask(prompt, question);
    if (reply === 'quit') return reply;
    if (reply === 'skip') skipped.add(question.id);
    else record(decide(root, { ...reply, ...signer, executions: question.executions }));
  }
}

/** Nothing is recorded unless the person says so: Enter skips it. */
async function offerPolicy(
  prompt: Prompt,
  { offer, questions }: RunResult,
): Promise<object | 'skip' | 'quit'> {
  if (!offer) return 'skip';
  const closed = questions.filter(({ id }) => offer.closes.includes(id));
  print(process.stderr, [...heading(offer.sentence), ...bullets(closed.map(({ text }) => text))]);
  const choices = ['allow', 'skip', 'quit'] as const;
  const answer = await prompt.choose('Allow every such error, now and later?', choices, 'skip');
  if (answer !== 'allow') return answer ?? 'quit';
  const reason = await askWhy(prompt);
  return reason === null ? 'quit' : { harm: offer.harm, answer, reason };
}

async function askWhy(prompt: Prompt): Promise<string | null> {
  let reason: string | null = '';
  while (reason === '') reason = await prompt.ask('Why?');
  return reason;
}

async function ask(
  prompt: Prompt,
  { id, kinds, testFailed }: Question,
): Promise<DecisionInput | 'skip' | 'quit'> {
  const answer =
    (await prompt.choose('Your answer?', ['allow', 'forbid', 'skip', 'quit'], 'skip')) ?? 'quit';
  if (answer === 'skip' || answer === 'quit') return answer;

  let only: string[] = [];
  while (kinds.length > 1) {
    const typed = await prompt.ask(`For which faults? (${kinds.join(', ')}) [all]`);
    if (typed === null) return 'quit';
    only = typed.split(/[\s,]+/).filter((kind) => kind !== '' && kind !== 'all');
    if (only.every((kind) => kinds.includes(kind))) break;
    print(process.stderr, [{ text: 'Name some of those faults, or press Enter for all.' }]);
  }
  const reason = await askWhy(prompt);
  if (reason === null) return 'quit';

  const likely = impliedChange(answer, Number(testFailed), 1);
  const change =
    likely && (await prompt.choose('What must change?', ['app', 'test', 'both'], likely));
  return {
    question: id,
    answer,
    reason,
    change: change ?? undefined,
    only: only.length > 0 ? only : undefined,
  };
}

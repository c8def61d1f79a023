import { explainIn } from '../../analysis/judge/explanation';
import { impliedChange } from '../../analysis/judge/must-change';
import { decide, type DecisionInput } from '../../app/decisions/decide';
import type { Decided } from '../../app/decisions/decided';
import { decideHarm } from '../../app/decisions/policy';
import { openRun } from '../../app/judged-runs';
import type { DecisionResult } from '../../model/result/decision';
import type { Question } from '../../model/result/question';
import type { RunResult } from '../../model/result/run';
import { decidedLines } from '../terminal/decided';
import { explanationLines } from '../terminal/explanation';
import { BLANK, bullets, heading, print } from '../terminal/lines';
import { Prompt } from '../terminal/prompt';
import { statusLines } from '../terminal/result';
import type { CommandAnswer, CommandCall } from './action';

/** Offers the policy, then shows each open question with its evidence, and records each answer as it is given. */
export async function review({
  root,
  options,
  signal,
}: CommandCall<{ by?: string; agent?: string }>): Promise<CommandAnswer> {
  const skipped = new Set<string>();
  const decisions: DecisionResult[] = [];
  let run = openRun(root);
  const prompt = new Prompt(signal);
  const record = (decided: Decided): void => {
    decisions.push(decided.decision);
    print(process.stderr, decidedLines(decided));
    run = openRun(root);
  };
  const signer = { by: options.by, agent: options.agent };
  try {
    const policy = await offerPolicy(prompt, run.result);
    if (typeof policy === 'object') record(decideHarm(root, { ...policy, ...signer }));
    while (policy !== 'quit') {
      const question = run.result.questions.find(({ id }) => !skipped.has(id));
      const explanation = question && explainIn(run, question.id);
      if (!question || !explanation) break;
      const meanings = bullets(
        question.options.map(({ answer, meaning }) => `${answer}: ${meaning}`),
        0,
      );
      print(process.stderr, [...explanationLines({ ...explanation, testOutput: '' }), ...meanings]);

      const reply = await ask(prompt, question);
      if (reply === 'quit') break;
      if (reply === 'skip') {
        skipped.add(question.id);
        continue;
      }
      record(decide(root, { ...reply, ...signer, executions: question.executions }));
    }
  } finally {
    prompt.close();
  }
  const { status, questions, next } = run.result;
  return {
    json: { decisions, status, questions, next },
    lines: [BLANK, ...statusLines(run.result)],
  };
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

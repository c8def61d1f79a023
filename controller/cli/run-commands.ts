// The commands that run the test.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { HecklerError } from '../../wire/errors';
import { REDACTED } from '../../wire/redaction';
import { writeCiReports } from '../ci';
import type { Invocation } from '../config/load';
import type { Context } from '../execution/start-stack';
import { judgeRun } from '../judge/open';
import { plural } from '../judge/sentences';
import { EXIT_CODES } from '../judge/status';
import { listPlans } from '../run/list';
import { mergeShards } from '../run/merge';
import type { OfferToBlock } from '../run/reference';
import { type RetainedCase, retainedCases, selectCases } from '../run/retained';
import { run } from '../run/run';
import { writing } from '../store/files';
import { isRunFolder, type StoredRun, storedRuns } from '../store/runs';
import { BLANK } from '../terminal/lines';
import { Prompt } from '../terminal/prompt';
import { resultLines } from '../terminal/result';
import { action, type Answer, type Call } from './action';
import {
  addFlags,
  contextOf,
  EXECUTION_FLAGS,
  OUTPUT_FLAGS,
  over,
  SEARCH_FLAGS,
  STACK_FLAGS,
} from './flags';

export function addRunCommands(program: Command): void {
  const runCommand = program
    .command('run')
    .usage('[options] -- TEST COMMAND...')
    .description('run the test healthy, then once for each way that its calls can fail')
    .argument('[test...]', 'the test command; by default `test` in heckler.yaml')
    .option('--list', 'run only the healthy test, and list the plans with an estimate of the time');
  const runFlags = addFlags(runCommand, {
    Search: SEARCH_FLAGS,
    Stack: STACK_FLAGS,
    Executions: EXECUTION_FLAGS,
    Output: OUTPUT_FLAGS,
  });
  action<{ list?: boolean }>(runCommand, async (call) => {
    const invocation = withTest(runFlags(), call.operands);
    const context = testContext(call, invocation);
    if (call.options.list) {
      const list = await listPlans(context);
      return {
        json: { ...list, next: 'heckler run' },
        lines: [
          ...list.plans.map(({ id, description }) => ({
            text: `${id}  ${description}`,
            verbatim: true,
          })),
          BLANK,
          { text: list.sentence },
        ],
      };
    }
    const cases = retainedCases(call.root);
    return answerOf(
      await run({ command: 'run', invocation, cases, offerToBlock: offerToBlock(call) }, context),
      context,
      call,
    );
  });

  const replay = program
    .command('replay')
    .description('run retained cases again, with the recorded test command')
    .argument(
      '[case...]',
      'ids of cases, executions, questions or decisions; by default every retained case',
    )
    .option('--test <command>', 'run this shell command in place of the recorded one');
  const replayFlags = addFlags(replay, {
    Stack: STACK_FLAGS,
    Executions: EXECUTION_FLAGS,
    Output: OUTPUT_FLAGS,
  });
  action<{ test?: string }>(replay, async (call) => {
    const { root, operands, options } = call;
    const cases = operands.length > 0 ? selectCases(root, operands) : retainedCases(root);
    const given = over(replayFlags(), {
      flags: options.test === undefined ? {} : { test: options.test },
    });
    const invocation = over(recordedInvocation(root, cases), given);
    if (JSON.stringify(invocation).includes(REDACTED)) {
      throw new HecklerError(
        'redacted-command',
        'The recorded options held a secret, which was not stored.',
        'Give the test again with --test, and the reset command with --reset.',
      );
    }
    const context = testContext(call, invocation);
    return answerOf(await run({ command: 'replay', invocation, cases }, context), context, call);
  });

  const worker = program
    .command('worker')
    .usage('--queue URL [options] [-- TEST COMMAND...]')
    .description('run executions for `heckler run --queue`, with the test of this checkout')
    .argument('[test...]', 'the test command; by default `test` in heckler.yaml')
    .option('--once', 'exit when the run that it served has ended');
  const workerFlags = addFlags(worker, { Stack: STACK_FLAGS, Executions: EXECUTION_FLAGS });
  action<{ once?: boolean }>(worker, async (call) => {
    const context = testContext(call, withTest(workerFlags(), call.operands));
    const { queue } = context.config;
    if (queue === undefined)
      throw new HecklerError('bad-usage', 'No queue was given.', 'Add --queue redis://HOST:PORT.');
    const executions = await (
      await import('../queue/serve')
    ).serveQueue(queue, context, call.options.once ?? false);
    call.signal.throwIfAborted();
    return { json: { executions }, lines: [{ text: `Ran ${plural(executions, 'execution')}.` }] };
  });

  const merge = program
    .command('merge')
    .description('join the shards of a run into one result')
    .argument('<folder...>', 'what each shard wrote with --out');
  const mergeFlags = addFlags(merge, { Output: OUTPUT_FLAGS.filter(([key]) => key !== 'silence') });
  action(merge, (call) =>
    answerOf(mergeShards(call.root, call.operands), contextOf(call, mergeFlags()), call),
  );
}

const withTest = (invocation: Invocation, test: string[]): Invocation =>
  over(invocation, { flags: test.length > 0 ? { test } : {} });

function testContext(call: Call<unknown>, invocation: Invocation): Context {
  const context = contextOf(call, invocation);
  const { test, testService, out } = context.config;
  if (test === undefined && testService === undefined) {
    throw new HecklerError(
      'no-test',
      'No test command was given.',
      'Put it after two dashes, as in `heckler run -- npm test`, or set `test` in heckler.yaml.',
    );
  }
  if (out !== undefined) checkOutFolder(out);
  return context;
}

/** The latest run that tried these cases knows best how their test is run today. */
function recordedInvocation(root: string, cases: RetainedCase[]): Invocation | undefined {
  const [first] = cases;
  const last = storedRuns(root).next().value;
  return last && (!first || last.executions.has(first.id)) ? last.header.invocation : first?.run;
}

function offerToBlock({ options, signal, progress }: Call<unknown>): OfferToBlock | undefined {
  if (options.json || !process.stdin.isTTY || !process.stderr.isTTY || process.env.CI)
    return undefined;
  return async () => {
    progress.clear();
    const prompt = new Prompt(signal);
    const answer = await prompt
      .choose('Block them for the rest of this run?', ['yes', 'no'], 'no')
      .finally(() => prompt.close());
    return answer === 'yes';
  };
}

function answerOf(
  stored: StoredRun,
  { root, config }: Context,
  { options, progress }: Call<unknown>,
): Answer {
  const { result } = judgeRun(root, stored);
  progress.clear();
  writeCiReports(result, config, (line) =>
    (options.json ? process.stderr : process.stdout).write(`${line}\n`),
  );
  if (config.out !== undefined) copyRun(stored, config.out);
  return { json: result, lines: resultLines(result), exitCode: EXIT_CODES[result.status] };
}

function checkOutFolder(folder: string): void {
  if (!existsSync(folder) || isRunFolder(folder) || readdirSync(folder).length === 0) return;
  throw new HecklerError(
    'bad-option',
    `--out: ${folder} holds other files.`,
    'Name a new or empty folder.',
  );
}

function copyRun(stored: StoredRun, folder: string): void {
  checkOutFolder(folder);
  writing(folder, () => {
    // An earlier run's evidence would spoil the digest.
    rmSync(resolve(folder, 'evidence'), { recursive: true, force: true });
    cpSync(stored.folder, folder, { recursive: true });
  });
}

// The commands that run the test.
import type { Command } from 'commander';
import { HecklerError } from '../../../wire/errors';
import { REDACTED } from '../../../wire/redaction';
import { plural } from '../../analysis/wording/quantities';
import { listPlans } from '../../app/run/list';
import { mergeShards } from '../../app/run/merge';
import { type RetainedCase, retainedCases, selectCases } from '../../app/run/retained';
import { loadConfig, projectAbove } from '../../config/load';
import type { Invocation } from '../../model/invocation';
import type { Context } from '../../runtime/context';
import type { OfferToBlock } from '../../runtime/healthy/reference';
import { storedRuns } from '../../store/runs';
import { BLANK } from '../terminal/lines';
import { Prompt } from '../terminal/prompt';
import { action, type CommandCall } from './action';
import {
  addFlags,
  contextOf,
  EXECUTION_FLAGS,
  OUTPUT_FLAGS,
  over,
  SEARCH_FLAGS,
  STACK_FLAGS,
} from './flags';
import { answerOf, checkOutFolder, runAndAnswer } from './run-answer';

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
    const invocation = orLastTest(call, withTest(runFlags(), call.operands));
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
    const request = { invocation, cases, offerToBlock: offerToBlock(call) };
    return runAndAnswer({ command: 'run', ...request }, context, call);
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
    return runAndAnswer({ command: 'replay', invocation, cases }, context, call);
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
      await import('../../runtime/queue/serve')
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

/** Lets the `heckler run` that a result suggests work where the test was given after two dashes. */
function orLastTest(call: CommandCall<unknown>, given: Invocation): Invocation {
  const { test, testService } = loadConfig(call.root, given);
  if (test !== undefined || testService !== undefined) return given;
  const last = storedRuns(call.root).next().value?.header;
  if (!last || JSON.stringify(last.invocation).includes(REDACTED)) return given;
  call.progress.say(`Using the test of the last run: ${last.provenance.testCommand}`);
  return over(last.invocation, given);
}

function testContext(call: CommandCall<unknown>, invocation: Invocation): Context {
  const above = projectAbove(call.root);
  if (above && !invocation.configFile)
    call.progress.say(
      `Warning: This run ignores the config and decisions in ${above}. Run Heckler there to use them.`,
    );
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

function offerToBlock({
  options,
  signal,
  progress,
}: CommandCall<unknown>): OfferToBlock | undefined {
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

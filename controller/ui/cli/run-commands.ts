// The commands that run the test.
import type { Command } from 'commander';
import { EXIT_CODES } from '../../analysis/judge/status';
import { plural } from '../../analysis/wording/quantities';
import { over } from '../../app/context';
import { listPlans } from '../../app/run/list';
import { mergeShards } from '../../app/run/merge';
import type { Reporter } from '../../app/run/publish';
import { replay } from '../../app/run/replay';
import { runTest } from '../../app/run/run';
import { workForQueue } from '../../app/run/work';
import { upgrade } from '../../app/upgrade';
import type { Invocation } from '../../model/invocation';
import type { RunResult } from '../../model/result/run';
import { writeCiReports } from '../ci';
import { planListLines } from '../terminal/plan-list';
import { command } from '../terminal/lines';
import { resultLines } from '../terminal/result';
import { upgradeLines } from '../terminal/upgrade';
import { action, type CommandAnswer, type CommandCall } from './action';
import { addFlags, EXECUTION_FLAGS, OUTPUT_FLAGS, SEARCH_FLAGS, STACK_FLAGS } from './flags';

export function addRunCommands(program: Command): void {
  const runCommand = program
    .command('run')
    .usage('[options] -- TEST COMMAND...')
    .description('run the test healthy, then once for each way that its calls can fail')
    .argument('[test...]', 'the test command; by default `test` in heckler.yaml')
    .option('--list', 'list the plans with an estimate of the time, and run none of them');
  const runFlags = addFlags(runCommand, {
    Search: SEARCH_FLAGS,
    Stack: STACK_FLAGS,
    Executions: EXECUTION_FLAGS,
    Output: OUTPUT_FLAGS,
  });
  action<{ list?: boolean }>(runCommand, async (call) => {
    const invocation = withTest(runFlags(), call.operands);
    if (call.options.list) {
      const list = await listPlans(call, invocation);
      return {
        json: { ...list, next: 'heckler run' },
        lines: planListLines(list),
      };
    }
    const options = { invocation, report: reporter(call) };
    return answerOf(await runTest(call, options));
  });

  const replayCommand = program
    .command('replay')
    .description('run retained cases again, with the recorded test command')
    .argument(
      '[case...]',
      'ids of cases, executions, questions or decisions; by default every retained case',
    )
    .option('--test <command>', 'run this shell command in place of the recorded one');
  const replayFlags = addFlags(replayCommand, {
    Stack: STACK_FLAGS,
    Executions: EXECUTION_FLAGS,
    Output: OUTPUT_FLAGS,
  });
  action<{ test?: string }>(replayCommand, async (call) => {
    const invocation = withShellTest(replayFlags(), call.options.test);
    return answerOf(await replay(call, { ids: call.operands, invocation, report: reporter(call) }));
  });

  const upgradeCommand = program
    .command('upgrade')
    .description('rewrite the files in heckler/ in the newest format')
    .option('--test <command>', 'record this shell command in place of the recorded one');
  const upgradeFlags = addFlags(upgradeCommand, {
    Stack: STACK_FLAGS,
    Executions: EXECUTION_FLAGS,
  });
  action<{ test?: string }>(upgradeCommand, (call) => {
    const done = upgrade(call.root, withShellTest(upgradeFlags(), call.options.test));
    const next = 'heckler run';
    return { json: { ...done, next }, lines: [...upgradeLines(done), command(`Next: ${next}`)] };
  });

  const worker = program
    .command('worker')
    .usage('--queue URL [options] [-- TEST COMMAND...]')
    .description('run executions for `heckler run --queue`, with the test of this checkout')
    .argument('[test...]', 'the test command; by default `test` in heckler.yaml')
    .option('--once', 'exit when the run that it served has ended');
  const workerFlags = addFlags(worker, { Stack: STACK_FLAGS, Executions: EXECUTION_FLAGS });
  action<{ once?: boolean }>(worker, async (call) => {
    const invocation = withTest(workerFlags(), call.operands);
    const executions = await workForQueue(call, invocation, { once: call.options.once ?? false });
    return { json: { executions }, lines: [{ text: `Ran ${plural(executions, 'execution')}.` }] };
  });

  const merge = program
    .command('merge')
    .description('join the shards of a run into one result')
    .argument('<folder...>', 'what each shard wrote with --out');
  const mergeFlags = addFlags(merge, { Output: OUTPUT_FLAGS.filter(([key]) => key !== 'silence') });
  action(merge, (call) => {
    const options = { folders: call.operands, invocation: mergeFlags(), report: reporter(call) };
    return answerOf(mergeShards(call, options));
  });
}

const withTest = (invocation: Invocation, test: string[]): Invocation =>
  over(invocation, { flags: test.length > 0 ? { test } : {} });

const withShellTest = (invocation: Invocation, test?: string): Invocation =>
  over(invocation, { flags: test === undefined ? {} : { test } });

function answerOf(result: RunResult): CommandAnswer {
  return { json: result, lines: resultLines(result), exitCode: EXIT_CODES[result.status] };
}

function reporter({ options, progress }: CommandCall<unknown>): Reporter {
  const stream = options.json ? process.stderr : process.stdout;
  return (result, files) => {
    progress.clear();
    writeCiReports(result, files, (line) => stream.write(`${line}\n`));
  };
}

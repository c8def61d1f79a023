import { setMaxListeners } from 'node:events';
import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import { codeOf, HecklerError } from '../../../wire/errors';
import { EXIT_CODES } from '../../analysis/judge/status';
import { fail } from './action';
import { addDecisionCommands } from './decision-commands';
import { addResultCommands } from './result-commands';
import { addRunCommands } from './run-commands';
import { addStackCommands } from './stack-commands';

// Every worker's waits listen to the one signal for Ctrl-C.
setMaxListeners(0);

// A reader that leaves, as `head` does, must not stop a run from cleaning up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') process.exitCode = EXIT_CODES.error;
  });
}

const program = new Command('heckler')
  .description('Finds out what happens to the customer when one call inside your app fails.')
  .version(version)
  .helpCommand(false)
  .exitOverride()
  .configureOutput({ outputError: () => undefined });

addRunCommands(program.commandsGroup('Run:'));
addResultCommands(program.commandsGroup('Look:'));
addDecisionCommands(program.commandsGroup('Decide:'));
addStackCommands(program.commandsGroup('Set up:'));
program
  .command('mcp')
  .description('offer the same loop to a coding agent, over MCP on stdio')
  .action(async () => (await import('../mcp/server')).serveMcp(process.cwd()));

program.parseAsync().catch((error: unknown) => {
  const dashes = process.argv.indexOf('--');
  const json = process.argv.slice(0, dashes < 0 ? undefined : dashes).includes('--json');
  if (!(error instanceof CommanderError)) return fail(error, json);
  if (error.exitCode === 0) return;
  if (error.code === 'commander.help') return void (process.exitCode = EXIT_CODES.error);
  const known = program.commands.find((command) => command.name() === process.argv[2]);
  const hint = known?.name() === 'run' ? "Put the test's own options after two dashes. " : '';
  const message = error.message.replace(/^error: /, '').replace('\n', ' ');
  fail(
    new HecklerError(
      'bad-usage',
      message,
      `${hint}See \`heckler ${known ? `${known.name()} ` : ''}--help\`.`,
    ),
    json,
  );
});

// Which test a command runs, and with which options.
import { HecklerError } from '../../../wire/errors';
import { REDACTED } from '../../../wire/redaction';
import { loadConfig, projectAbove } from '../../config/load';
import type { Config } from '../../config/schema';
import type { Invocation } from '../../model/invocation';
import type { CommandScope, Context } from '../../runtime/context';
import { storedRuns } from '../../store/runs';
import { contextOf, over } from '../context';
import { checkOutFolder } from './publish';

/** Lets the `heckler run` that a result suggests work where the test was given after two dashes. */
export function orLastTest({ root, emit }: CommandScope, given: Invocation): Invocation {
  const { test, testService } = loadConfig(root, given);
  if (test !== undefined || testService !== undefined) return given;
  const last = storedRuns(root).next().value?.header;
  if (!last || JSON.stringify(last.invocation).includes(REDACTED)) return given;
  emit({ type: 'step', text: `Using the test of the last run: ${last.provenance.testCommand}` });
  return over(last.invocation, given);
}

/** The context of a command that cannot work without a test. */
export function testContext(scope: CommandScope, invocation: Invocation): Context {
  const above = projectAbove(scope.root);
  if (above && !invocation.configFile) {
    const text = `This run ignores the config and decisions in ${above}. Run Heckler there to use them.`;
    scope.emit({ type: 'warning', text });
  }
  const context = contextOf(scope, invocation);
  refuseNoTest(context.config);
  if (context.config.out !== undefined) checkOutFolder(context.config.out);
  return context;
}

export function refuseNoTest({ test, testService }: Config): void {
  if (test !== undefined || testService !== undefined) return;
  throw new HecklerError(
    'no-test',
    'No test command was given.',
    'Put it after two dashes, as in `heckler run -- npm test`, or set `test` in heckler.yaml.',
  );
}

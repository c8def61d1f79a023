import { HecklerError } from '../../../wire/errors';
import type { Invocation } from '../../model/invocation';
import type { CommandScope } from '../../runtime/context';
import { testContext } from './test-context';

/** Runs executions for `heckler run --queue`, and resolves to how many. */
export async function workForQueue(
  scope: CommandScope,
  invocation: Invocation,
  { once }: { once: boolean },
): Promise<number> {
  const context = testContext(scope, invocation);
  const { queue } = context.config;
  if (queue === undefined)
    throw new HecklerError('bad-usage', 'No queue was given.', 'Add --queue redis://HOST:PORT.');
  const { serveQueue } = await import('../../runtime/queue/serve');
  const executions = await serveQueue(queue, context, once);
  scope.signal.throwIfAborted();
  return executions;
}

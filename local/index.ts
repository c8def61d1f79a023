import { HecklerError } from '../wire/errors';
import type { Stack } from '../wire/stack';
import { LocalStack, type LocalStackOptions } from './stack';

export type { LocalService } from './definition';

/** Runs the app as processes on this machine, with its sidecars inside this process. */
export async function startLocalStack(options: LocalStackOptions): Promise<Stack> {
  if (process.platform === 'win32') {
    throw new HecklerError(
      'local-unsupported',
      'Local mode needs process groups, which Windows does not have.',
      'Run Heckler in WSL, or use Docker Compose.',
    );
  }
  const stack = new LocalStack(options);
  try {
    await stack.start();
    return stack;
  } catch (error) {
    await stack.stop();
    throw error;
  }
}

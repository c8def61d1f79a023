import { globalAgent } from 'node:http';
import { directEnv, type Stack, urlVariable } from '../../../wire/stack';
import { send } from '../http/send';

const LIMIT_MS = 30_000;

/**
 * Asks a service for `/`, as its first visitor would. Resolves to whether any reply came.
 * Several stacks may share the address that the tests use, so the visit only names that address.
 */
export async function visitFrontPage(
  stack: Stack,
  service: string,
  signal: AbortSignal,
): Promise<boolean> {
  const variable = urlVariable(service);
  try {
    const { host } = new URL(stack.env[variable] as string);
    await send(
      directEnv(stack)[variable] as string,
      {
        method: 'GET',
        target: '/',
        headers: [
          ['Host', host],
          ['Accept', '*/*'],
        ],
        body: Buffer.alloc(0),
      },
      { agent: globalAgent, signal: AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]) },
    );
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  }
}

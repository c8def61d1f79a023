import { type Stack, urlVariable } from '../../../wire/stack';

const LIMIT_MS = 30_000;

/** Asks a service for `/`, as its first visitor would. Resolves to whether any reply came. */
export async function visitFrontPage(
  env: Stack['env'],
  service: string,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    const reply = await fetch(`${env[urlVariable(service)]}/`, {
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]),
    });
    await reply.arrayBuffer();
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  }
}

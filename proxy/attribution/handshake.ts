import type { Channel } from '../transport/channel';

const LONGEST_HANDSHAKE_MS = 2000;

/**
 * Follows a new connection up to its first call: a greeting, a login, a mail's envelope. `over` runs
 * once, when the client has had its answer and stayed quiet for `quietMs`, when it closes, at the
 * time limit, or when the returned function is called.
 */
export function followHandshake(
  { client, upstream }: { client: Channel; upstream: Channel },
  quietMs: number,
  over: () => void,
): () => void {
  const limit = setTimeout(end, LONGEST_HANDSHAKE_MS).unref();
  let quiet: NodeJS.Timeout | undefined;
  let ended = false;

  function asked(): void {
    clearTimeout(quiet);
  }

  function answered(): void {
    clearTimeout(quiet);
    // The event in which it ended still reaches its listeners.
    if (!ended) quiet = setTimeout(end, quietMs).unref();
  }

  function end(): void {
    if (ended) return;
    ended = true;
    clearTimeout(limit);
    clearTimeout(quiet);
    client.off('data', asked).off('close', end);
    upstream.off('data', answered);
    over();
  }

  client.on('data', asked).on('close', end);
  upstream.on('data', answered);
  return end;
}

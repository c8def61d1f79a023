import type { Ending } from '../../../wire/call';
import type { Capture, OpenCall } from '../../recording/tap';
import { type Channel, shareFate } from '../../transport/channel';
import type { Link } from '../protocol';

/** What the client sends until the server answers, or until it has been quiet for a while. */
interface Burst {
  call: OpenCall | null;
  size: number;
  quiet: NodeJS.Timeout;
}

/** Unread bytes could hold anything, secrets included, so evidence gives only their number. */
const unread = (size: number): Capture => ({ headers: [], body: '', size, truncated: false });

/**
 * Relays traffic that no parser follows. Each burst from the client is offered as a `tcp` call,
 * which the tap takes only for a dependency that the user opted in.
 */
export function relayOpaque({ client, upstream, port, tap }: Link): void {
  let burst: Burst | null = null;
  let silenced = false;

  function finish(ending: Ending, replySize?: number): void {
    if (!burst) return;
    clearTimeout(burst.quiet);
    const reply =
      replySize === undefined
        ? null
        : { ...unread(replySize), result: 'data', class: 'success' as const };
    burst.call?.finish({ request: unread(burst.size), reply, ending });
    burst = null;
  }

  function drop(ending: Ending): void {
    finish(ending);
    client.reset();
    upstream.destroy();
  }

  function begin(size: number, settleMs: number): void {
    const call = tap.begin(
      { protocol: 'tcp', operation: `TCP ${port}`, write: true, unread: true },
      unread(size),
    );
    // A message may expect no answer, and must not count as in flight for ever.
    burst = { call, size, quiet: setTimeout(() => silenced || finish('replied'), settleMs) };
    if (!call?.interference) return;
    call.fired();
    silenced = true;
    if (call.interference.answer.type === 'cut') drop('reset');
    else call.hold(() => drop('hold-limit'));
  }

  client.on('data', (chunk: Buffer) => {
    if (burst) {
      burst.size += chunk.length;
      burst.quiet.refresh();
    } else if (tap.settings && !silenced) begin(chunk.length, tap.settings.settleMs);
    if (!silenced && !upstream.write(chunk)) client.pause();
  });
  upstream.on('data', (chunk: Buffer) => {
    if (silenced) return;
    finish('replied', chunk.length);
    if (!client.write(chunk)) upstream.pause();
  });
  client.on('drain', () => upstream.resume());
  upstream.on('drain', () => client.resume());
  whenEnded(client, () => (silenced ? drop('abandoned') : upstream.end()));
  whenEnded(upstream, () => silenced || client.end());
  client.on('close', () => finish('abandoned'));
  upstream.on('close', () => finish('reset'));
  shareFate(client, upstream);
  client.resume();
  upstream.resume();
}

/** Another relay may hand over a channel that has already ended. */
function whenEnded(socket: Channel, then: () => void): void {
  if (socket.readableEnded) then();
  else socket.once('end', then);
}

import type { Protocol } from '../protocols/protocol';
import type { Channel } from '../transport/channel';
import { isTls, parseHello } from '../transport/client-hello';

/** An opening that stays undecided this long, or this far, is no protocol that we know. */
const PATIENCE_MS = 1000;
const LONGEST_OPENING = 64 * 1024;

export type Sniffed =
  | { type: 'known'; protocol: Protocol }
  | { type: 'tls'; host?: string }
  | { type: 'unknown' }
  /** One end closed first. Whatever was said has been forwarded. */
  | { type: 'closed' };

interface End {
  speaker: 'client' | 'server';
  socket: Channel;
  other: Channel;
  opening: Buffer;
  hear: (chunk: Buffer) => void;
}

/** Names a connection's protocol from its first bytes, and leaves both sockets paused and unread. */
export function sniff(
  client: Channel,
  upstream: Channel,
  protocols: readonly Protocol[],
  done: (sniffed: Sniffed) => void,
): void {
  const ends = [endOf('client', client, upstream), endOf('server', upstream, client)];
  let timer: NodeJS.Timeout | undefined;

  function endOf(speaker: End['speaker'], socket: Channel, other: Channel): End {
    const hear = (chunk: Buffer): void => {
      end.opening = Buffer.concat([end.opening, chunk]);
      const verdict = judge(ends, protocols);
      if (verdict) conclude(verdict);
      else timer ??= setTimeout(() => conclude(unknown(ends)), PATIENCE_MS);
    };
    const end: End = { speaker, socket, other, opening: Buffer.alloc(0), hear };
    return end;
  }

  function conclude(sniffed: Sniffed): void {
    clearTimeout(timer);
    for (const { socket, other, opening, hear } of ends) {
      socket.pause().off('data', hear).off('end', closed).off('close', closed);
      if (opening.length === 0) continue;
      if (sniffed.type === 'closed') other.write(opening);
      else socket.unshift(opening);
    }
    done(sniffed);
  }

  function closed(): void {
    conclude({ type: 'closed' });
  }

  if (ends.some(({ socket }) => socket.destroyed || socket.readableEnded)) return closed();
  for (const { socket, hear } of ends) {
    socket.on('data', hear).on('end', closed).on('close', closed).resume();
  }
}

/** Both ends may have spoken: an HTTP/2 server sends its settings without waiting for the client. */
function judge(ends: End[], protocols: readonly Protocol[]): Sniffed | null {
  let undecided = false;
  for (const { speaker, opening } of ends.filter((end) => end.opening.length > 0)) {
    for (const protocol of protocols) {
      const answer = protocol.recognise(speaker, opening);
      if (answer === 'yes') return { type: 'known', protocol };
      undecided ||= answer === 'need-more' && opening.length < LONGEST_OPENING;
    }
  }
  return undecided ? null : unknown(ends);
}

function unknown(ends: End[]): Sniffed {
  const hello = ends.find(({ opening }) => isTls(opening))?.opening;
  return hello ? { type: 'tls', host: parseHello(hello).host } : { type: 'unknown' };
}

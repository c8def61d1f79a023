import type { Socket } from 'node:net';
import type { Protocol } from './protocol';
import { PROTOCOL_REGISTRY } from './protocols';

/** An opening that stays undecided this long, or this far, is no protocol that we know. */
const PATIENCE_MS = 1000;
const LONGEST_OPENING = 64 * 1024;

export type Sniffed =
  | { type: 'known'; protocol: Protocol }
  | { type: 'unknown'; reason: 'TLS' | 'unknown protocol' }
  /** One end closed first. Whatever was said has been forwarded. */
  | { type: 'closed' };

/** Names a connection's protocol from its first bytes, and leaves both sockets paused and unread. */
export function sniff(client: Socket, upstream: Socket, done: (sniffed: Sniffed) => void): void {
  const ends = [end('client', client, upstream), end('server', upstream, client)];
  let timer: NodeJS.Timeout | undefined;

  function end(speaker: 'client' | 'server', socket: Socket, other: Socket): End {
    const self: End = {
      socket,
      other,
      opening: Buffer.alloc(0),
      hear: (chunk) => {
        self.opening = Buffer.concat([self.opening, chunk]);
        const bothSpoke = ends.every(({ opening }) => opening.length > 0);
        const verdict = bothSpoke ? unknown(self.opening) : judge(speaker, self.opening);
        if (verdict) conclude(verdict);
        else timer ??= setTimeout(() => conclude(unknown(self.opening)), PATIENCE_MS);
      },
    };
    return self;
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

interface End {
  socket: Socket;
  other: Socket;
  opening: Buffer;
  hear: (chunk: Buffer) => void;
}

function judge(speaker: 'client' | 'server', opening: Buffer): Sniffed | null {
  let undecided = false;
  for (const protocol of PROTOCOL_REGISTRY) {
    const answer = protocol.recognise(speaker, opening);
    if (answer === 'yes') return { type: 'known', protocol };
    undecided ||= answer === 'need-more';
  }
  return undecided && opening.length < LONGEST_OPENING ? null : unknown(opening);
}

function unknown(opening: Buffer): Sniffed {
  // RFC 8446 §5.1: a handshake record, then major version 3.
  const tls = opening[0] === 0x16 && (opening[1] ?? 3) === 3;
  return { type: 'unknown', reason: tls ? 'TLS' : 'unknown protocol' };
}

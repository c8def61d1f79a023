// libpq binds SCRAM to the server's certificate (RFC 5802 §6), and a login that is bound to a likeness
// fails. Hiding the offer fails too, since the client then tells the server that it saw none. A server
// that is reached without TLS makes no offer, and is content to hear that.
import type { Channel } from '../../transport/channel';
import { encode, type PostgresMessage } from './messages';

/** AuthenticationSASL, with the only mechanism that binds nothing. */
const ASKS_FOR_SCRAM = encode('R', '\0\0\0\nSCRAM-SHA-256\0\0');
const BINDING_MECHANISM = 'SCRAM-SHA-256-PLUS\0';

export function offersBinding({ type, body }: PostgresMessage): boolean {
  return type === 'R' && body.includes(BINDING_MECHANISM);
}

export function choosesBinding({ type, body }: PostgresMessage): boolean {
  return type === 'p' && body.indexOf(BINDING_MECHANISM) === 0;
}

/** Starts the session again without TLS. Null unless the server asks for the same login there. */
export async function startInClear(
  dial: () => Promise<Channel>,
  startup: Buffer,
): Promise<Channel | null> {
  const channel = await dial().catch(() => null);
  if (!channel || channel.destroyed) return null;
  const answer = await new Promise<Buffer | void>((resolve) => {
    channel.once('end', resolve).once('close', () => resolve());
    channel.once('data', (chunk: Buffer) => {
      channel.pause().unshift(chunk);
      resolve(chunk);
    });
    channel.resume().write(startup);
  });
  if (answer && answer.equals(ASKS_FOR_SCRAM)) return channel;
  channel.destroy();
  return null;
}

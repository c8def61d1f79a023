import type { Conversation } from '../ordered/conversation';

/** What follows the length of a connection's first message, in place of a protocol version. */
const CANCEL_REQUEST = 80877102;
const SSL_REQUEST = 80877103;
const GSS_REQUEST = 80877104;
const MAJOR_VERSION = 3;
/** The server's own limit. */
const LONGEST_STARTUP = 10_000;

export const OPENING_LENGTH = 8;

export type Opening = 'session' | 'cancel' | 'TLS' | 'GSSAPI encryption';

export function openingOf(bytes: Buffer): Opening | null {
  const length = bytes.readUInt32BE(0);
  const code = bytes.readUInt32BE(4);
  if (length < OPENING_LENGTH || length > LONGEST_STARTUP) return null;
  if (code === CANCEL_REQUEST) return 'cancel';
  if (code === SSL_REQUEST) return 'TLS';
  if (code === GSS_REQUEST) return 'GSSAPI encryption';
  return code >>> 16 === MAJOR_VERSION ? 'session' : null;
}

/** A cancel request comes on a connection of its own, and names a session by its secret key. */
const sessions = new Map<string, Conversation>();

export function registerSession(key: Buffer, session: Conversation): void {
  const name = key.toString('hex');
  if (session.link.client.destroyed) return;
  sessions.set(name, session);
  session.link.client.once('close', () => sessions.delete(name));
}

/** The server cannot cancel a query that is held here, so the hold has to end by itself. */
export function cancelSession(key: Buffer): void {
  const session = sessions.get(key.toString('hex'));
  if ([...(session?.open ?? [])].some(({ answer }) => answer?.type === 'silence')) {
    session?.callerGaveUp();
  }
}

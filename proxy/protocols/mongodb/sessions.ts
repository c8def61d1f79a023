import type { MongoCommand } from './command';

/** Drivers may leave sessions and cursors open, so the oldest are forgotten past this. */
const MOST_REMEMBERED = 10_000;

// A session's commands and a cursor's batches travel on any connection of a pool.
const tailingCursors = new Set<string>();
/** The sessions whose transaction has been seen from its start, and has not yet written. */
const readOnlySessions = new Set<string>();

export function rememberTailing(cursorId: unknown): void {
  remember(tailingCursors, String(cursorId));
}

/** Asking such a cursor for more is a worker waiting, not work. */
export function awaitsNews({ name, fields }: MongoCommand): boolean {
  return name === 'getMore' && tailingCursors.has(String(fields.getMore));
}

/** Whether a session's next command is a write. Committing nothing but reads is none. */
export function followSession(command: MongoCommand): boolean {
  const { session, writes } = command;
  if (!session || !command.inTransaction) return writes;
  if (command.endsTransaction) return writes && !readOnlySessions.has(session);
  if (writes) readOnlySessions.delete(session);
  else if (command.fields.startTransaction) remember(readOnlySessions, session);
  return writes;
}

/** A command has passed unread, and may have written. */
export function loseSessions(): void {
  if (readOnlySessions.size > 0) readOnlySessions.clear();
}

function remember(names: Set<string>, name: string): void {
  names.add(name);
  if (names.size > MOST_REMEMBERED) names.delete(names.values().next().value ?? '');
}

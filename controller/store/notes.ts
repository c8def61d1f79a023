import { z } from 'zod';
import { compare, fingerprint } from '../fingerprint';
import { sharedFolder } from './files';
import { readShared, signature, writeShared } from './shared-file';

export const NOTE_KINDS = ['request', 'assumption', 'change'] as const;

const noteFile = z.object({ kind: z.enum(NOTE_KINDS), text: z.coerce.string(), ...signature });

/** Something that only the user or their agent knows. */
export type Note = z.output<typeof noteFile>;

/** Oldest first. */
export function readNotes(root: string): Note[] {
  return readShared(root, 'notes', noteFile).sort((a, b) => compare(a.at, b.at));
}

export function writeNote(root: string, note: Note): string {
  const file = sharedFolder(root, 'notes', `${note.kind}-${fingerprint(note)}.yaml`);
  writeShared(file, note);
  return file;
}

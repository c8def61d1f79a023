import { z } from 'zod';
import { sharedFolder } from '../config/folders';
import { type Note, NOTE_KINDS } from '../model/decision';
import { compare, fingerprint } from '../model/fingerprint';
import { readShared, sharedText, signature, writeShared } from './shared-file';

const noteFile = z.object({ kind: z.enum(NOTE_KINDS), text: z.coerce.string(), ...signature });

/** Oldest first. */
export function readNotes(root: string): Note[] {
  return readShared(root, 'notes', noteFile).sort((a, b) => compare(a.at, b.at));
}

export function writeNote(root: string, note: Note): string {
  const file = sharedFolder(root, 'notes', `${note.kind}-${fingerprint(note)}.yaml`);
  writeShared(file, sharedText(note));
  return file;
}

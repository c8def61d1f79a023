import { z } from 'zod';
import { NOTE_KINDS } from '../../model/decision';
import { shown } from '../../store/files';
import { writeNote } from '../../store/notes';
import { validInput } from './input';
import { sign, signatureInput } from './signature';

const noteInput = z.object({
  kind: z.enum(NOTE_KINDS),
  text: z.string().trim().min(1, 'expected some text'),
  ...signatureInput,
});

/** Records what only the user knows, and returns the file that holds it. */
export function recordNote(root: string, given: unknown): string {
  const note = validInput(noteInput, given);
  return shown(writeNote(root, { ...note, ...sign(root, note) }));
}

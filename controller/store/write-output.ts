import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, HecklerError, messageOf } from '../../wire/errors';

/** Writes a file that the user asked for, piece by piece, and makes its folder. */
export function writeOutput(file: string, pieces: Iterable<string>, flag: 'w' | 'a' = 'w'): void {
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    descriptor = openSync(file, flag);
    for (const piece of pieces) writeFileSync(descriptor, piece);
  } catch (error) {
    if (error instanceof HecklerError || codeOf(error) === undefined) throw error;
    throw new HecklerError(
      'cannot-write',
      `Cannot write ${file}: ${messageOf(error)}.`,
      'Name a file in a folder that you can write to, on a disk with room.',
    );
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

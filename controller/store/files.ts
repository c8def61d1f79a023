// Stored files are replaced whole or not at all, and one that cannot be read is never touched.
import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { createPrivateFolder, privateFolder } from '../../host/private-folder';
import { codeOf, HecklerError, messageOf } from '../../wire/errors';
import { isRecord } from '../model/fingerprint';

/** The version of the files that are written. Every earlier one is still read. */
export const NEWEST_FORMAT = 3;

export function ensurePrivateFolder(root: string): void {
  writing(privateFolder(root, '.gitignore'), () => createPrivateFolder(root));
}

/** With `flush`, it is on the disk by the time that this returns. */
export function writeWhole(file: string, text: string, { flush = false } = {}): void {
  const partial = `${file}.${randomBytes(4).toString('hex')}.partial`;
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(partial, text, { flush });
      renameSync(partial, file);
      if (flush) flushFolder(dirname(file));
    } finally {
      rmSync(partial, { force: true });
    }
  });
}

/** Gives a large file a second name, which takes no room. It must only ever be changed with `writeWhole`. */
export function shareFile(from: string, to: string): void {
  rmSync(to, { force: true });
  try {
    linkSync(from, to);
  } catch {
    // CI may keep the baseline on another volume.
    copyFileSync(from, to);
  }
}

/** Removes a file so that it stays removed after a power cut. */
export function removeForGood(file: string): void {
  if (!existsSync(file)) return;
  writing(file, () => rmSync(file, { force: true }));
  flushFolder(dirname(file));
}

/** A file's name belongs to its folder, and reaches the disk with that. */
function flushFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // Windows and some network file systems cannot sync a folder.
  }
}

/** Takes back what a full disk cut short, which would otherwise run into the next line. */
export function appendWhole(file: string, text: string): void {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  try {
    appendFileSync(file, text);
  } catch (error) {
    if (size !== undefined) truncateSync(file, size);
    throw error;
  }
}

/** Turns a failure to write into an error that says what to do. */
export function writing(file: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') {
      throw new HecklerError(
        'disk-full',
        `The disk is full: cannot write ${shown(file)}.`,
        'Free some space and run the command again. What was saved before is intact.',
      );
    }
    throw new HecklerError(
      'cannot-write',
      `Cannot write ${shown(file)}: ${messageOf(error)}`,
      'Check the path and its permissions.',
    );
  }
}

export const storedJson = (data: object): string =>
  `${JSON.stringify({ formatVersion: NEWEST_FORMAT, ...data })}\n`;

/** `keys` must all be there, or the file counts as damaged. */
export function parseStored<T>(text: string, file: string, keys: (keyof T & string)[]): T {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw damaged(file, messageOf(error));
  }
  checkVersion(data, file);
  const missing = keys.find((key) => !(key in data));
  if (missing) throw damaged(file, `it has no "${missing}"`);
  return data as T;
}

export function readStored<T>(file: string, keys: (keyof T & string)[]): T {
  return parseStored(readText(file), file, keys);
}

export function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw damaged(file, messageOf(error));
  }
}

export function checkVersion(data: unknown, file: string): asserts data is Record<string, unknown> {
  const version = isRecord(data) ? data.formatVersion : undefined;
  if (version === undefined) throw damaged(file, 'it has no formatVersion');
  if (typeof version !== 'number')
    throw damaged(file, 'its formatVersion must be a number, without quotes');
  if (version > NEWEST_FORMAT) {
    const message = `${shown(file)} has format version ${version}, and this Heckler reads up to ${NEWEST_FORMAT}.`;
    throw new HecklerError('newer-file', message, 'Upgrade Heckler. The file was left as it is.');
  }
}

export function damaged(file: string, cause: string): HecklerError {
  return new HecklerError(
    'damaged-file',
    `${shown(file)} is damaged: ${cause}.`,
    'Restore it, or move it away. It was left as it is.',
  );
}

/** The paths in a folder whose names match, sorted. A missing folder has none. */
export function filesIn(folder: string, name: RegExp): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((entry) => name.test(entry))
    .sort()
    .map((entry) => join(folder, entry));
}

/** A path as the user would type it. */
export function shown(file: string): string {
  const path = relative(process.cwd(), file);
  return path.startsWith('..') ? file : path;
}

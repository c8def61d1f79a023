import { closeSync, constants, openSync, readlinkSync, readSync } from 'node:fs';
import type { RowFields } from '../../store';
import { contentOf, isText, LONGEST_TEXT } from '../content';
import type { TreeEntry } from './tree';

/** The digest of a larger file is that of its two ends. */
const MOST_BYTES_READ = 4 * 2 ** 20;

/** Empty if the file has gone meanwhile, which the next look will show. */
export function bytesAt(path: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** What a row says of the content at a path. */
export function contentAt(path: string, { type, size }: TreeEntry): RowFields {
  if (type === 'link') return { target: targetOf(path) };
  if (size <= MOST_BYTES_READ) return contentOf(bytesAt(path, 0, size));
  const half = MOST_BYTES_READ / 2;
  const ends = Buffer.concat([bytesAt(path, 0, half), bytesAt(path, size - half, half)]);
  return { ...contentOf(ends), size };
}

/** No character is cut in two at a line's end. */
export function holdsText(path: string): boolean {
  const start = bytesAt(path, 0, LONGEST_TEXT);
  return !start.includes(0) && isText(start.subarray(0, start.lastIndexOf('\n') + 1 || undefined));
}

function targetOf(link: string): string {
  try {
    return readlinkSync(link);
  } catch {
    return '';
  }
}

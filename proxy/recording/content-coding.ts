import { brotliDecompressSync, constants, inflateRawSync, unzipSync } from 'node:zlib';
import { CAPTURE_LIMIT } from '../../wire/call';

/** zlib gives nothing once past its limit, so leave room to decode a little more than is kept. */
const maxOutputLength = 16 * CAPTURE_LIMIT;
// These flush modes accept input that stops short.
const ZLIB = { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH };
const BROTLI = { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH };

const DECODERS = new Map<string, (bytes: Buffer) => Buffer>([
  ['identity', (bytes) => bytes],
  ['gzip', (bytes) => unzipSync(bytes, ZLIB)],
  ['x-gzip', (bytes) => unzipSync(bytes, ZLIB)],
  // RFC 9110 §8.4.1.2: some servers send deflate without the zlib wrapper, which starts with 0x?8.
  ['deflate', (bytes) => ((bytes[0] ?? 0) % 16 === 8 ? unzipSync : inflateRawSync)(bytes, ZLIB)],
  ['br', (bytes) => brotliDecompressSync(bytes, BROTLI)],
]);

/** Undoes a `Content-Encoding` as far as the capture limit. Null when that cannot be done. */
export function decode(
  bytes: Buffer,
  encoding: string,
): { bytes: Buffer; truncated: boolean } | null {
  const decoder = DECODERS.get(encoding.trim().toLowerCase());
  if (!decoder) return null;
  for (let length = bytes.length; length > 0; length >>= 1) {
    try {
      const plain = decoder(bytes.subarray(0, length));
      const truncated = length < bytes.length || plain.length > CAPTURE_LIMIT;
      return { bytes: plain.subarray(0, CAPTURE_LIMIT), truncated };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') break;
    }
  }
  return null;
}

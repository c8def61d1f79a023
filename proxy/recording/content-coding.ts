import { brotliDecompressSync, constants, inflateRawSync, unzipSync } from 'node:zlib';
import { CAPTURE_LIMIT } from '../../wire/call';

/** zlib gives nothing once past its limit, so leave room to decode a little more than is kept. */
const SPARE_ROOM = 15 * CAPTURE_LIMIT;

type Decoder = (bytes: Buffer, maxOutputLength: number) => Buffer;

// These flush modes accept input that stops short.
const unzip: Decoder = (bytes, maxOutputLength) =>
  unzipSync(bytes, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH });
const inflateRaw: Decoder = (bytes, maxOutputLength) =>
  inflateRawSync(bytes, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH });
const unbrotli: Decoder = (bytes, maxOutputLength) =>
  brotliDecompressSync(bytes, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH });

const DECODERS = new Map<string, Decoder>([
  ['identity', (bytes) => bytes],
  ['gzip', unzip],
  ['x-gzip', unzip],
  // RFC 9110 §8.4.1.2: some servers send deflate without the zlib wrapper, which starts with 0x?8.
  ['deflate', (bytes, most) => ((bytes[0] ?? 0) % 16 === 8 ? unzip : inflateRaw)(bytes, most)],
  ['br', unbrotli],
]);

/** Undoes a `Content-Encoding` as far as `limit` bytes. Null when that cannot be done. */
export function decode(
  bytes: Buffer,
  encoding: string,
  limit = CAPTURE_LIMIT,
): { bytes: Buffer; truncated: boolean } | null {
  const decoder = DECODERS.get(encoding.trim().toLowerCase());
  if (!decoder) return null;
  for (let length = bytes.length; length > 0; length >>= 1) {
    try {
      const plain = decoder(bytes.subarray(0, length), limit + SPARE_ROOM);
      const truncated = length < bytes.length || plain.length > limit;
      return { bytes: plain.subarray(0, limit), truncated };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') break;
    }
  }
  return null;
}

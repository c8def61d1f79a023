// Observations are compared record by record and kept in memory, so there is a limit to them.
import { isRecord } from '../model/fingerprint';

export const RECORD_LIMIT = 10_000;
const BYTE_LIMIT = 16 * 1024 * 1024;

const NARROW = 'Narrow it to the records that the test touches.';

export const TOO_MANY_RECORDS = `it has more than ${RECORD_LIMIT} records, the most that one can hold. ${NARROW}`;

export const isTooLarge = (observed: unknown): boolean => recordCount(observed) > RECORD_LIMIT;

/** The items of its outermost lists, or the entries of a map. */
function recordCount(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  if (!isRecord(value)) return 0;
  const lists = Object.values(value).reduce((sum: number, inner) => sum + recordCount(inner), 0);
  return Math.max(lists, Object.keys(value).length);
}

/** Stops reading at the limit. */
export async function limitedText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > BYTE_LIMIT) throw new Error(`the reply is larger than 16 MiB. ${NARROW}`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

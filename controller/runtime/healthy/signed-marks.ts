// A sidecar rewrites a mark that a service forwards, so that it names the next hop. That breaks a
// signature over it, and a request need not say which of its fields are signed. So Heckler tries.
import type { Lessons, Recording } from '../../model/recording';
import type { Worker } from '../execution/worker';

/** A run that passes with forwarded marks left as they are, where `failed` had such a call refused. */
export async function passingWithMarksKept(
  worker: Worker,
  lessons: Lessons,
  failed: Recording,
): Promise<Recording | undefined> {
  const wasRefused = failed.records.some(
    ({ parentKey, attribution, reply }) =>
      parentKey !== null && attribution === 'header' && reply?.class !== 'success',
  );
  if (lessons.keepsMarks || failed.test?.code === 0 || !wasRefused) return undefined;
  const again = await worker.record([], { ...lessons, keepsMarks: true });
  return again.test?.code === 0 ? again : undefined;
}

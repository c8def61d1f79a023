import { beforeFailedRequest } from '../../analysis/screening/checkpoints';
import type { Plan } from '../../model/plan';
import type { Lessons, Recording } from '../../model/recording';
import type { Bookmark, TestSubstitute } from '../executor';

/** A request that uses up a token, even as it fails, can never be sent twice. */
const MOST_MISSES_IN_A_ROW = 3;

/** A point in a replay at which the stack still stands. */
export interface Checkpoint {
  /** Names the test, and the entry request that comes next. */
  request: string;
  bookmark: Bookmark;
  /** What led there. */
  earlier: Recording;
}

/** Lets a replay on one stack go on from where the last one's request failed without a trace. */
export class Checkpoints {
  private latest?: Checkpoint;
  private readonly misses = new Map<string, number>();

  /** `run` makes one execution, from the start or from a checkpoint. */
  async record(
    plan: Plan,
    { assumeMarked }: Lessons,
    substitute: TestSubstitute | undefined,
    run: (from?: Checkpoint) => Promise<Recording>,
  ): Promise<Recording> {
    const { latest } = this;
    this.forget();
    const request = substitute && requestOf(plan);
    if (!request) return run();

    const misses = this.misses.get(request) ?? 0;
    const from = latest?.request === request && misses < MOST_MISSES_IN_A_ROW ? latest : undefined;
    let recording = await run(from);
    if (from) {
      const hasFired = recording.records.some(({ fault }) => fault);
      this.misses.set(request, hasFired ? 0 : misses + 1);
      if (!hasFired) recording = await run();
    }
    const { bookmark } = substitute;
    const isRecorded = bookmark && (assumeMarked || bookmark.isMarked);
    const earlier = isRecorded && bookmark.replies.length > 0 && beforeFailedRequest(recording);
    if (earlier) this.latest = { request, bookmark, earlier };
    return recording;
  }

  /** The stack has moved on. */
  forget(): void {
    this.latest = undefined;
  }
}

/** Sidecars count a request's occurrences from the start of an execution, so only a first one will do. */
function requestOf([fault, ...more]: Plan): string | undefined {
  const entry = fault?.path[0];
  return entry?.occurrence === 1 && more.length === 0 ? `${fault?.test} ${entry.id}` : undefined;
}

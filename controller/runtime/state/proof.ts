import type { Recording } from '../../model/recording';
import type { Restoring } from '../../model/store-look';
import type { StartingState } from './starting-state';

/**
 * The proof of a restore is that the healthy test passes after it. Each failure tries the next way:
 *
 *     in place ─▶ rows only ─▶ in place, from a later snapshot ─▶ recreate
 */
export class RestoreProof {
  private hasStartedOver = false;

  constructor(private readonly state: StartingState) {}

  /** The way that has worked so far. */
  get restoring(): Restoring {
    return this.state.restoring;
  }

  /** Runs the healthy test until it passes after a restore, or until no way is left to try. */
  async run(record: () => Promise<Recording>, passedBefore: boolean): Promise<Recording> {
    const { state } = this;
    let recording = await record();
    if (state.restored.length === 0 || state.hasFaulted) return recording;

    if (!this.hasStartedOver && state.restored.some(({ hasNewTables }) => hasNewTables)) {
      await this.startOver('tables');
      recording = await record();
    }
    while (passedBefore && fails(recording) && state.restoring.method !== 'recreate') {
      await this.tryNextWay();
      recording = await record();
      const provesNothing = !state.wasRestored && state.restoring.method === 'in-place';
      if (provesNothing) recording = await record();
    }
    return recording;
  }

  private async tryNextWay(): Promise<void> {
    const { state } = this;
    const hasCounters = state.restored.some(({ kind }) => kind.hasSchema);
    if (state.restoring.method === 'in-place' && hasCounters) {
      state.restoring = { ...state.restoring, method: 'rows-only' };
    } else if (!this.hasStartedOver) {
      await this.startOver('anything');
    } else {
      state.fallBack('the healthy test failed after its stores were restored in place');
    }
  }

  private startOver(until: 'tables' | 'anything'): Promise<void> {
    this.hasStartedOver = true;
    return this.state.startOver(until);
  }
}

const fails = ({ test, crashes }: Recording): boolean =>
  test !== null && (test.code !== 0 || crashes.length > 0);

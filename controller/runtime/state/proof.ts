import type { Recording } from '../../model/recording';
import type { Restoring } from '../../model/store-look';
import type { StartingState } from './starting-state';

/**
 * The proof of a restore is that the healthy test passes after it. Each failure tries the next way:
 *
 *     in place ─▶ rows only ─▶ in place, from a later snapshot ─▶ recreate
 */
export class RestoreProof {
  private hasRun = false;
  private hasStartedOver = false;

  constructor(private readonly state: StartingState) {}

  /** The way that has worked so far. */
  get restoring(): Restoring {
    return this.state.restoring;
  }

  /** Runs the healthy test until it passes after a restore, or until no way is left to try. */
  async run(record: () => Promise<Recording>, passedBefore: boolean): Promise<Recording> {
    const { state } = this;
    const isFirst = !this.hasRun;
    this.hasRun = true;
    let recording = await record();
    if (state.restored.length === 0 || state.hasFaulted) return recording;

    // Before any test had run, only the app's own start-up can have left something to undo.
    const undidStartUp = isFirst && state.hasUndone && fails(recording);
    const hasNewTables = state.restored.some((store) => store.hasNewTables);
    if (!this.hasStartedOver && (hasNewTables || undidStartUp)) {
      await this.startOver(hasNewTables ? 'tables' : 'anything');
      recording = await record();
    }
    if (!passedBefore && !isFirst && fails(recording)) return this.tryRowsOnly(record, recording);
    while (passedBefore && fails(recording) && state.restoring.method !== 'recreate') {
      await this.tryNextWay();
      recording = await record();
      const provesNothing = !state.wasRestored && state.restoring.method === 'in-place';
      if (provesNothing) recording = await record();
    }
    return recording;
  }

  private get rewindsCounters(): boolean {
    const { restoring, restored } = this.state;
    return restoring.method === 'in-place' && restored.some(({ kind }) => kind.hasSchema);
  }

  /** A suite's later test may just not pass alone, so it gets only the way that costs little. */
  private async tryRowsOnly(
    record: () => Promise<Recording>,
    failed: Recording,
  ): Promise<Recording> {
    if (!this.rewindsCounters) return failed;
    const { state } = this;
    const usual = state.restoring;
    state.restoring = { ...usual, method: 'rows-only' };
    const recording = await record();
    if (fails(recording)) state.restoring = usual;
    return recording;
  }

  private async tryNextWay(): Promise<void> {
    const { state } = this;
    if (this.rewindsCounters) {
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

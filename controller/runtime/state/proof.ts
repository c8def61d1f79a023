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
  /** How many tables there were after each healthy run whose new ones have been seen made again. */
  private readonly provenTableCounts = new Set<number>();

  constructor(private readonly state: StartingState) {}

  /** The way that has worked so far. */
  get restoring(): Restoring {
    return this.state.restoring;
  }

  /** Gives up a warm-up after which the healthy test has failed. */
  coolDown(): Promise<void> {
    return this.state.coolDown();
  }

  /** Runs the healthy test until it passes after a restore, or until no way is left to try. */
  async run(record: () => Promise<Recording>, passedBefore: boolean): Promise<Recording> {
    const { state } = this;
    const isFirst = !this.hasRun;
    this.hasRun = true;
    let recording = await record();
    if (state.restored.every(({ isDormant }) => isDormant)) return recording;
    if (state.hasFaulted) return this.tryDropping(record, recording);

    // Before any test had run, only the app's own start-up can have left something to undo.
    const undidStartUp = isFirst && state.hasUndone && fails(recording);
    if (!this.hasStartedOver && (undidStartUp || (state.hasNewTables && fails(recording)))) {
      await this.startOver(state.hasNewTables ? 'tables' : 'anything');
      recording = await record();
    }
    recording = await this.tryDropping(record, recording);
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

  /**
   * Tables that the test's requests create are made again once they have been dropped. Those that
   * are not, the app makes only once: late in its start-up, or when it first needs them.
   */
  private async tryDropping(
    record: () => Promise<Recording>,
    latest: Recording,
  ): Promise<Recording> {
    const { state } = this;
    if (fails(latest) || !state.hasNewTables || state.restoring.keepsNewTables) return latest;
    const tables = await state.tableCountNow();
    if (this.provenTableCounts.has(tables)) return latest;
    const again = await record();
    if (!fails(again) && state.hasNewTables && (await state.tableCountNow()) === tables) {
      this.provenTableCounts.add(tables);
      return again;
    }
    state.restoring = { ...state.restoring, keepsNewTables: true };
    await this.startOver('tables', tables);
    return record();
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

  private startOver(until: 'tables' | 'anything', tables?: number): Promise<void> {
    this.hasStartedOver = true;
    return this.state.startOver(until, tables);
  }
}

const fails = ({ test, crashes }: Recording): boolean =>
  test !== null && (test.code !== 0 || crashes.length > 0);

import type { FollowedStore } from '../../../state';
import { messageOf } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import { toMs } from '../../config/duration';
import { restoresByItself } from '../../config/restoring';
import type { Plan } from '../../model/plan';
import type { Restoring } from '../../model/store-look';
import type { Context } from '../context';
import { visitFrontPage } from './front-page';
import { awaitStartUp, outlineOf, type StartUpPatience } from './start-up';
import type { Stores } from './stores';

const QUIET_MS = 750;
/** For the first table of a database that has none, which may also be unused. */
const FIRST_TABLE_LIMIT_MS = 8000;
/** For a start-up whose end can only be guessed at. */
const LONGEST_GUESS_MS = 30_000;
const GUESS_MARGIN_MS = 1000;

/** The state in which every execution begins: the stores as they were once the app was ready. */
export class StartingState {
  restoring: Restoring = { method: 'in-place', startUpMs: 0 };
  /** The latest execution began with a restore, and not on a new stack. */
  wasRestored = false;
  /** Some restore has had something to put back. */
  hasUndone = false;
  hasFaulted = false;
  /** How often the stack was recreated because of what a fault had left in a store. */
  blockedRestores = 0;
  private startedUp?: Promise<void>;
  private readyAt = 0;
  private tableCount = 0;
  private hasSnapshot = false;
  private isUsed = false;
  /** The service that was visited before the snapshot. */
  private warmUp?: string;

  constructor(
    private readonly stores: Stores,
    private readonly stack: Stack,
    private readonly context: Context,
  ) {}

  /** The stores that Heckler puts back itself. */
  get restored(): FollowedStore[] {
    if (!restoresByItself(this.context.config)) return [];
    return this.stores.readable.filter(({ whyShared }) => whyShared === null);
  }

  get hasNewTables(): boolean {
    return this.restored.some((store) => store.hasNewTables);
  }

  async tableCountNow(): Promise<number> {
    return (await outlineOf(this.stores.readable)).tableCount;
  }

  /** Finds the stores, and waits until the app has prepared them. `taught` is another stack's. */
  startUp(taught?: Restoring): Promise<void> {
    return (this.startedUp ??= this.findAndWait(taught));
  }

  /** Readies the stack for one execution. Resolves to the troubles that spoil it. */
  async prepare(plan: Plan, afterTrouble: boolean, warmUp?: string | null): Promise<string[]> {
    const { isUsed } = this;
    const turnsWarm = !!warmUp && !this.warmUp;
    this.warmUp ??= warmUp ?? undefined;
    const followsFault = this.hasFaulted;
    this.isUsed = true;
    this.hasFaulted ||= plan.length > 0;
    this.wasRestored = false;
    if (isUsed && this.restoring.method === 'recreate') return this.recreate();

    await this.stack.prepare({ afterTrouble });
    if (isUsed && this.isRecreatedByUser()) await this.wait({ quietMs: 0 });
    if (!this.hasSnapshot) return this.snapshot();

    const failure = await this.restore();
    this.wasRestored = failure === undefined;
    if (failure === undefined) return turnsWarm ? this.snapshot() : [];
    // A lock that a fault left behind is for the healthy test to find. Recreating would heal it.
    if (followsFault && plan.length === 0) return this.stores.each((store) => store.catchUp());
    const text = `Recreating the stack, because ${failure}.`;
    if (followsFault) this.context.emit({ type: 'step', text });
    else this.fallBack(failure);
    if (followsFault) this.blockedRestores++;
    return this.recreate();
  }

  /** A new stack for the next execution, whatever the last one has left. */
  async renew(): Promise<void> {
    await this.recreate();
    this.isUsed = false;
  }

  /** A new stack that has had no visit, since the test does not pass on one that has. */
  async coolDown(): Promise<void> {
    this.warmUp = undefined;
    await this.renew();
  }

  /** After the reset command: what it, or the last execution, left is no change of this one. */
  catchUp(): Promise<string[]> {
    const { restored } = this;
    return this.stores.each(async (store) => {
      if (!restored.includes(store)) await store.catchUp();
    });
  }

  /** From now on, every execution gets a new stack. */
  fallBack(why: string): void {
    this.restoring = { ...this.restoring, method: 'recreate' };
    this.stores.say(
      `The stack is recreated before each execution, because ${why}. A --reset command would be quicker.`,
    );
  }

  /**
   * The snapshot may have come too early. Starts the stack again, and waits about as long as the
   * last one has lived: for the tables that it has by now, or else for whatever may happen.
   */
  async startOver(until: 'tables' | 'anything', tables = 0): Promise<void> {
    const ms = Math.min(performance.now() - this.readyAt, LONGEST_GUESS_MS) + GUESS_MARGIN_MS;
    const tableCount = await this.tableCountNow();
    const text = 'Starting the stack again, to let the app finish preparing its stores.';
    this.context.emit({ type: 'step', text });
    await this.stack.prepare({ afterTrouble: false, afresh: true });
    const startUpMs = await this.wait(
      until === 'tables'
        ? { tables: Math.max(tables, tableCount), tablesLimitMs: ms }
        : { leastMs: ms },
    );
    this.restoring = { ...this.restoring, method: 'in-place', startUpMs };
    this.hasSnapshot = this.isUsed = false;
  }

  /** A stack that outlives the run is left as the next run should find it. */
  async leave(): Promise<void> {
    if (this.stack.isKept && this.isUsed && this.hasSnapshot) await this.restore();
    await this.stores.close();
  }

  private async findAndWait(taught = this.restoring): Promise<void> {
    this.restoring = taught;
    await this.stores.find();
    const expectsTables = this.stores.readable.some(({ kind }) => kind.hasSchema);
    await this.wait({ tables: expectsTables ? 1 : 0, tablesLimitMs: FIRST_TABLE_LIMIT_MS });
  }

  /** Resolves to how long the stores went on changing. */
  private async wait(patience: Partial<StartUpPatience>): Promise<number> {
    const { stores, context } = this;
    if (stores.readable.length === 0) return 0;
    this.readyAt = performance.now();
    const usual: StartUpPatience = {
      tables: this.tableCount,
      tablesLimitMs: LONGEST_GUESS_MS,
      quietMs: stores.readable.every(({ isDormant }) => isDormant) ? 0 : QUIET_MS,
      leastMs: this.restoring.startUpMs && this.restoring.startUpMs + GUESS_MARGIN_MS,
      limitMs: toMs(context.config.startTimeout),
    };
    const waited = await awaitStartUp(stores.readable, { ...usual, ...patience }, context.signal);
    this.tableCount = waited.tableCount;
    this.hasSnapshot = false;
    return waited.changedAfterMs;
  }

  private isRecreatedByUser(): boolean {
    const { freshStack, recreate } = this.context.config;
    return this.stores.readable.some(({ service }) => freshStack || recreate.includes(service));
  }

  private async recreate(): Promise<string[]> {
    await this.stack.prepare({ afterTrouble: false, afresh: true });
    await this.wait({});
    return this.snapshot();
  }

  private async snapshot(): Promise<string[]> {
    if (this.warmUp) {
      await visitFrontPage(this.stack, this.warmUp, this.context.signal);
      await this.wait({ leastMs: 0 });
    }
    await this.stores.joinCopies();
    const troubles = await this.stores.each((store) => store.snapshot());
    this.hasSnapshot = troubles.length === 0;
    return troubles;
  }

  /** Resolves to why it failed, if it did. */
  private async restore(): Promise<string | undefined> {
    const counters = this.restoring.method !== 'rows-only';
    const { keepsNewTables } = this.restoring;
    const failures = await Promise.all(
      this.restored.map((store) =>
        store
          .restore({
            counters,
            keepsNewTables,
            isUnprompted: (row) => !this.stores.prompted.include(store.service, row),
          })
          .then(
            ({ undidSomething }) => void (this.hasUndone ||= undidSomething),
            (error) => `${store.service} could not be restored in place (${messageOf(error)})`,
          ),
      ),
    );
    return failures.find((failure) => failure !== undefined);
  }
}

import type { ChangedRow } from '../wire/changed-row';
import type { StoreConnection } from './connection';
import type { FollowedStore } from './followed-store';
import type { Membership, StoreKind } from './store';
import { MOST_CHANGES, TooManyChanges } from './tracking/limits';
import { Holds } from './tracking/holds';
import { type RestoreTerms, Tracker } from './tracking/tracker';

/** A database server of the stack. */
export class WatchedStore implements FollowedStore {
  /** The services whose servers hold its data: its own, and those of its copies. */
  readonly servers: string[];
  readonly holds?: Holds = new Holds(() =>
    this.connection.use(async (store) => (await store.holds?.()) ?? []),
  );
  private tracker: Tracker | null = null;

  constructor(
    readonly service: string,
    readonly kind: StoreKind,
    /** Why its data may be somebody's own. Null for Heckler's private copy. */
    public whyShared: string | null,
    private readonly connection: StoreConnection,
  ) {
    this.servers = [service];
  }

  membership(): Promise<Membership | null> {
    return this.connection.use(async (store) => (await store.membership?.()) ?? null);
  }

  /** Takes over a server that holds the same data. */
  async absorb(other: WatchedStore): Promise<void> {
    this.servers.push(...other.servers);
    this.whyShared ??= other.whyShared;
    await this.connection.absorb(other.connection);
    await other.close();
  }

  /** Whether tables had been created or altered between the snapshot and the last diff. */
  get hasNewTables(): boolean {
    return this.tracker?.hasNewTables ?? false;
  }

  /** Each table with its columns, and apart from that its content, as texts to compare. */
  async outline(): Promise<{ tableCount: number; layout: string; content: string }> {
    const tables = await this.connection.use((store) => store.tables());
    return {
      tableCount: this.kind.hasSchema ? tables.length : 0,
      layout: tables.map(({ id, layout }) => id + layout).join(),
      content: tables.map(({ version }) => version).join(),
    };
  }

  /** Takes what the store holds now as the state to restore. */
  async snapshot(): Promise<void> {
    const tracker = await this.connection.use((store) => Tracker.start(store));
    await this.tracker?.discard();
    await this.holds?.acceptAsUsual();
    this.tracker = tracker;
  }

  /** What has changed since the last snapshot, diff or restore. */
  diff(): Promise<ChangedRow[]> {
    return this.connection.use((store) => this.started().look(store));
  }

  /** Like `hasten`, it keeps its writes from anybody's own data. */
  async restore({
    counters = true,
    ...terms
  }: RestoreTerms & { counters?: boolean } = {}): Promise<{ undidSomething: boolean }> {
    if (this.whyShared !== null) throw new Error(`it is left alone, because ${this.whyShared}`);
    // It may yet be committed, or block the next execution. Only its own session can end it safely.
    const [held] = this.holds?.latest.length ? await this.holds.unusual() : [];
    if (held) throw new Error(`a session has kept its ${held}`);
    const restored = await this.connection.use((store) => this.started().restore(store, terms));
    if (counters) await this.connection.use((store) => this.started().rewind(store));
    return restored;
  }

  /** See `Store.hasten`. Somebody's own jobs are left to their time. */
  async hasten(how: string[]): Promise<boolean> {
    return (
      this.whyShared === null && this.connection.use((store) => this.started().hasten(store, how))
    );
  }

  /** In place of restoring: lets the next diff start from here, however far the store has come. */
  async catchUp(): Promise<void> {
    try {
      await this.diff();
      if (this.started().distance < MOST_CHANGES / 10) return;
    } catch (error) {
      if (!(error instanceof TooManyChanges)) throw error;
    }
    await this.snapshot();
  }

  async close(): Promise<void> {
    await Promise.all([this.connection.close(), this.tracker?.discard()]);
  }

  private started(): Tracker {
    if (!this.tracker) throw new Error('no snapshot has been taken');
    return this.tracker;
  }
}

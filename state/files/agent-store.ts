import type { ChangedRow } from '../../wire/changed-row';
import { FILE_STORE, SQLITE_STORE } from '../../wire/file-site';
import type { FollowedStore } from '../followed-store';
import type { AgentLink } from './link';
import type { AgentPart, AgentRestoreTerms } from './protocol';

const NAMES: Record<AgentPart, string> = {
  files: FILE_STORE,
  databases: SQLITE_STORE,
  allowedDatabases: SQLITE_STORE,
};

/** One part of what the file agent follows, as a store. No call leads to it, so it has no protocol. */
export class AgentStore implements FollowedStore {
  readonly service: string;
  readonly servers = [];
  readonly whyShared: string | null;
  isDormant = true;
  hasNewTables = false;
  /** The agent that has the snapshot. */
  private generation = 0;

  constructor(
    private readonly link: AgentLink,
    private readonly part: AgentPart,
  ) {
    this.service = NAMES[part];
    this.whyShared = part === 'allowedDatabases' ? 'it is older than this run' : null;
  }

  get kind(): FollowedStore['kind'] {
    return { protocol: '', hasSchema: !this.isDormant };
  }

  async outline(): ReturnType<FollowedStore['outline']> {
    await this.link.start();
    const outline = await this.link.call('outline', this.part);
    if (outline.tableCount > 0) this.isDormant = false;
    return outline;
  }

  async snapshot(): Promise<void> {
    await this.link.start();
    await this.link.call('snapshot', this.part);
    this.generation = this.link.generation;
  }

  async diff(): Promise<ChangedRow[]> {
    const { rows, hasNewTables } = await this.link.call('diff', this.part);
    this.hasNewTables = hasNewTables;
    return rows.map((row) => ({ ...row, isSharedWithTest: this.link.isSharedWithTest }));
  }

  restore({ counters, keepsNewTables }: AgentRestoreTerms = {}): ReturnType<
    FollowedStore['restore']
  > {
    return this.link.call('restore', this.part, { counters, keepsNewTables });
  }

  async catchUp(): Promise<void> {
    const isCurrent = this.link.isRunning && this.generation === this.link.generation;
    await (isCurrent ? this.diff().catch(() => this.snapshot()) : this.snapshot());
  }

  /** The parts share the agent, which ends with the stack. */
  async close(): Promise<void> {}
}

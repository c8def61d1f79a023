// Local processes can connect anywhere, past every proxy. This finds out where they do.
import { asReached, ConnectionLog, type Destination } from '../host/connection-log';
import { endpointOf, isThisMachine } from '../host/connection-log';
import { familyOf, socketsOf } from '../host/process-table';
import { ownSocketTable, readProc } from '../host/socket-table';
import type { Reached } from '../wire/stack';

/** A call to another machine lasts longer than this. */
const SAMPLE_MS = 20;
/** The sidecars share this process, so looking may take only this part of its time. */
const MOST_CPU = 0.1;
const MOST_LOOKS = 25;

export class OutsideWatch {
  private readonly log = new ConnectionLog();
  private readonly looksAt = new Map<string, number>();
  private readonly sampled = new Map<string, Destination>();
  /** Those on which Heckler or a process of the stack has been seen to listen. */
  private readonly ownPorts = new Set<number>();

  constructor(
    private readonly processes: () => number[],
    private readonly knownPorts: () => number[],
  ) {}

  /** A service's variables, with the hook added. */
  hooked(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return { ...env, ...this.log.forNode(env) };
  }

  /** See `Stack.watchOutside`. */
  watch(closely: boolean): () => Reached[] {
    let timer: NodeJS.Timeout | undefined;
    const look = (): void => {
      const from = process.cpuUsage();
      this.sample((pid) => readProc(`/proc/${pid}/comm`) !== 'node\n');
      const { user, system } = process.cpuUsage(from);
      timer = setTimeout(look, Math.max(SAMPLE_MS, (user + system) / 1000 / MOST_CPU)).unref();
    };
    if (closely) look();
    return () => {
      clearTimeout(timer);
      if (closely || this.reached().length > 0) this.sample(() => true);
      return this.reached();
    };
  }

  close(): void {
    this.log.close();
  }

  private reached(): Reached[] {
    const told = this.log.read();
    const all = new Map([...this.sampled, ...told.map((it) => [endpointOf(it), it] as const)]);
    const own = new Set([...this.ownPorts, ...this.knownPorts()]);
    return asReached(
      [...all.values()].filter((it) => !(isThisMachine(it.address) && own.has(it.port))),
    );
  }

  private sample(isWanted: (pid: number) => boolean): void {
    const sockets = this.processes().flatMap(familyOf).filter(isWanted).flatMap(socketsOf);
    // The table is slow to read. A socket may have been connecting when it was first seen.
    const fresh = new Set(sockets.filter((inode) => (this.looksAt.get(inode) ?? 0) < MOST_LOOKS));
    if (fresh.size === 0) return;
    const rows = ownSocketTable().filter(({ inode }) => fresh.has(inode));
    for (const inode of fresh) this.looksAt.set(inode, (this.looksAt.get(inode) ?? 0) + 1);
    for (const { inode } of rows) this.looksAt.set(inode, MOST_LOOKS);
    for (const { state, local } of rows) if (state === 'listening') this.ownPorts.add(local.port);
    for (const { state, local, remote } of rows) {
      if (state === 'established' && !this.ownPorts.has(local.port))
        this.sampled.set(endpointOf(remote), remote);
    }
  }
}

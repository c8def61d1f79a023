import { setTimeout as sleep } from 'node:timers/promises';
import { unlessRefused } from '../engine/api';
import { isFinished, isRunning, type Container } from '../engine/containers';
import { sidecarAround, type StackMember } from '../project/layout';
import { declaredPorts, tcpPorts } from '../project/model';
import { hasFailed, serviceFailure, upFailure } from './failures';
import { listeningPorts } from './listening';
import type { Containers, PrivateCopy } from './private-copy';

const POLL_MS = 200;
/** A service that uses more of a core than this is still starting. */
const BUSY_SHARE = 0.04;
/** For a service that may never listen (a worker), or already does on some port. */
const SHORT = { quietMs: 2000, limitMs: 15_000 };
/** For one that declares ports and listens on none. */
const LONG = { quietMs: 15_000, limitMs: Infinity };

/** Decides when services are ready: by their health check, or else by the ports they listen on. */
export class Readiness {
  /** What each service listened on when it was last ready. Later starts wait for just that. */
  private readonly ports = new Map<string, number[]>();
  private readonly cpu = new Map<string, { at: number; usedMs: number }>();
  /** The services known not to be one-shot. For them, even a clean exit is a crash. */
  readonly lasting = new Set<string>();
  private began = 0;
  /** When a starting service last did something. Others may be waiting for it. */
  private lastActivity = 0;

  constructor(
    private readonly copy: PrivateCopy,
    private readonly warn: (sentence: string) => void,
  ) {}

  /** Throws when a service fails, or is not ready by the time that `limit` aborts. */
  async waitFor(members: StackMember[], limit: AbortSignal): Promise<void> {
    this.began = this.lastActivity = Date.now();
    for (let pending = members; ; await sleep(POLL_MS)) {
      const containers = await this.copy.containers();
      const ready = await Promise.all(pending.map((one) => this.isReady(one, containers, limit)));
      pending = pending.filter((_, index) => !ready[index]);
      if (!pending[0]) return;
      if (!limit.aborted) continue;
      const late = containers.get(pending[0].name);
      throw await (late ? serviceFailure(this.copy.engine, late) : upFailure(this.copy, ''));
    }
  }

  private async isReady(
    member: StackMember,
    all: Containers,
    limit: AbortSignal,
  ): Promise<boolean> {
    const container = all.get(member.name);
    if (!container) return Boolean(member.definition.provider);
    if (isFinished(container)) return true;
    if (hasFailed(container)) throw await serviceFailure(this.copy.engine, container);
    if (!isRunning(container)) return false;
    const { Health } = container.State;
    if (Health) {
      this.lasting.add(member.name);
      if (Health.Status === 'starting') this.lastActivity = Date.now();
      return Health.Status === 'healthy';
    }

    const known = this.ports.get(member.name);
    if (known?.length === 0) return true;
    const listening = await this.listening(member, all, limit);
    const declared = known ?? declaredPorts(member.definition);
    const wanted = known ?? [
      ...declared,
      ...tcpPorts(Object.keys(container.Config.ExposedPorts ?? {})),
    ];
    if (listening.length === 0 || wanted.some((port) => !listening.includes(port))) {
      const silent = declared.filter((port) => !listening.includes(port));
      const expected = known !== undefined || (silent.length > 0 && listening.length === 0);
      if (!(await this.hasSettled(container, expected ? LONG : SHORT))) return false;
      for (const port of silent)
        this.warn(`${member.service} does not listen on its port ${port}.`);
    }
    this.ports.set(member.name, listening);
    if (listening.length > 0) this.lasting.add(member.name);
    return true;
  }

  private async listening(
    member: StackMember,
    all: Containers,
    limit: AbortSignal,
  ): Promise<number[]> {
    // The host's ports say nothing about a service that shares them.
    if (member.definition.network_mode === 'host') return [];
    const sidecar = sidecarAround(this.copy.wrapping.members, member.name);
    const id = all.get(sidecar ?? member.name)?.Id;
    return id ? listeningPorts(this.copy.engine, { id, isSidecar: Boolean(sidecar) }, limit) : [];
  }

  private async hasSettled({ Id }: Container, patience: typeof SHORT): Promise<boolean> {
    const stats = await this.copy.engine
      .ask((client) => client.getContainer(Id).stats({ stream: false, 'one-shot': true }))
      .catch(unlessRefused);
    const now = { at: Date.now(), usedMs: (stats?.cpu_stats.cpu_usage.total_usage ?? 0) / 1e6 };
    const before = this.cpu.get(Id);
    this.cpu.set(Id, now);
    if (!before || now.usedMs - before.usedMs > BUSY_SHARE * (now.at - before.at)) {
      this.lastActivity = now.at;
    }
    return now.at - this.lastActivity > patience.quietMs || now.at - this.began > patience.limitMs;
  }
}

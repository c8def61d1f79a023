import { RedisBus } from '../../bus/redis';
import type { Bus } from '../../wire/bus';
import {
  control,
  isFinished,
  isRunning,
  removeContainer,
  type Container,
} from '../engine/containers';
import { editedSince } from '../project/edits';
import { BUS, sidecarAround, type StackMember } from '../project/layout';
import { hasStaticAddress } from '../project/model';
import { clashesOnSubnet, hasFailed, sidecarFailure, upFailure } from './failures';
import type { PrivateCopy } from './private-copy';
import type { Reach } from './reach';
import { Readiness } from './readiness';
import { RollCall } from './roll-call';
import type { StackTrust } from './trust/stack-trust';
import { startThroughTls } from './trust/start-through-tls';

/** A running sidecar that is silent for this long is stuck. */
const SILENCE_LIMIT_MS = 5000;
const REVIVAL_ATTEMPTS = 3;

interface BusLink {
  bus: RedisBus;
  rollCall: RollCall;
}

/** Gets a stack's containers running and ready, from nothing or from whatever state they are in. */
export class BringUp {
  readonly readiness: Readiness;
  private link?: BusLink;
  private readonly members: StackMember[];
  private readonly wrapped: (StackMember & { sidecar: string })[];

  constructor(
    private readonly copy: PrivateCopy,
    private readonly reach: Reach,
    private readonly trust: StackTrust,
    private readonly warn: (sentence: string) => void,
    progress: (line: string) => void,
  ) {
    this.readiness = new Readiness(copy, warn, progress, async (sidecar) =>
      this.link?.rollCall.socketsOf(sidecar),
    );
    this.members = copy.wrapping.members;
    this.wrapped = this.members.flatMap(({ sidecar, ...rest }) =>
      sidecar ? [{ ...rest, sidecar }] : [],
    );
  }

  get bus(): Bus | undefined {
    return this.link?.bus;
  }

  /** The first half of a start. It needs none of the app's images. */
  async sidecars(mayFreeAddresses: boolean, limit: AbortSignal): Promise<void> {
    await this.unpause();
    const anyFixed = this.members.some(({ definition }) => hasStaticAddress(definition));
    for (const services of this.inWaves(this.ownParts())) {
      await this.up(services, limit, { mayFreeAddresses: mayFreeAddresses || !anyFixed });
    }
    await this.awaitSidecars(limit);
  }

  /** As `docker compose up` does: creates what is absent, and recreates what has changed. */
  async services(limit: AbortSignal): Promise<void> {
    const { bus } = await this.connect();
    await this.installAuthority(bus);
    await this.stopStranded();
    await this.stopEdited();
    await startThroughTls(this.copy, bus, async () => {
      await this.start(this.members, [], limit);
      await this.readiness.waitFor(this.members, limit);
    });
  }

  /** Brings back what has died, is stuck or was removed. Leaves the rest, and finished work, alone. */
  async revive(checkSidecars: boolean, limit: AbortSignal): Promise<void> {
    await this.unpause();
    const before = await this.copy.containers();
    const down = this.ownParts().filter((name) => !isRunning(before.get(name)));
    if (checkSidecars || down.length > 0) {
      for (const services of this.inWaves(down))
        await this.up(services, limit, { flags: ['--no-deps', '--no-recreate'] });
      await this.restartSilent(down, limit);
      await this.awaitSidecars(limit);
      await this.installAuthority((await this.connect()).bus);
    }
    // One that is still up may yet fall, for the loss of a dependency.
    for (let attempt = 1; ; attempt++) {
      try {
        await this.start(await this.deadMembers(), ['--no-deps', '--no-recreate'], limit);
        return await this.readiness.waitFor(this.members, limit);
      } catch (error) {
        if (attempt === REVIVAL_ATTEMPTS || limit.aborted) throw error;
      }
    }
  }

  private async installAuthority(bus: RedisBus): Promise<void> {
    const outdated = await this.trust.install(bus);
    if (outdated.length === 0) return;
    const containers = await this.copy.containers();
    for (const { name, service } of this.members) {
      const container = containers.get(name);
      if (outdated.includes(service) && isRunning(container)) await this.tell(container, 'stop');
    }
  }

  /** Stops the unhealthy and the stranded, and returns all that must be started. */
  private async deadMembers(): Promise<StackMember[]> {
    const stranded = await this.stopStranded();
    for (const container of (await this.copy.containers()).values()) {
      if (isRunning(container) && hasFailed(container)) await this.tell(container, 'stop');
    }
    const containers = await this.copy.containers();
    return this.members.filter(({ name }) => {
      const container = containers.get(name);
      if (!container || stranded.includes(name)) return true;
      if (isFinished(container)) return this.readiness.lasting.has(name);
      return !isRunning(container) && container.State.Status !== 'restarting';
    });
  }

  private ownParts(): string[] {
    return [BUS, ...this.wrapped.map(({ sidecar }) => sidecar)];
  }

  /** The order in which some of the bus and the sidecars must start. */
  private inWaves(parts: string[]): string[][] {
    const fixed = this.wrapped
      .filter(({ definition }) => hasStaticAddress(definition))
      .map(({ sidecar }) => sidecar);
    return [
      // Before the engine hands their addresses to others.
      parts.filter((part) => fixed.includes(part)),
      // Until it runs, the engine passes a sidecar's look-up of it to resolvers that may take seconds.
      parts.filter((part) => part === BUS),
      parts,
    ];
  }

  private async start(members: StackMember[], flags: string[], limit: AbortSignal): Promise<void> {
    const services = members.map(({ name }) => name);
    await this.up(services, limit, { flags });
  }

  private async up(
    services: string[],
    limit: AbortSignal,
    { flags = [], mayFreeAddresses }: { flags?: string[]; mayFreeAddresses?: boolean },
  ): Promise<void> {
    if (services.length === 0) return;
    const command = ['up', '--detach', '--no-build', ...flags, ...new Set(services)];
    const { ok, stderr } = await this.copy.compose(command, limit);
    if (ok) return;
    if (!mayFreeAddresses || !clashesOnSubnet(stderr)) throw await upFailure(this.copy, stderr);
    this.warn("The app's subnets are taken, so the private stack has other addresses.");
    this.copy.freeAddresses();
    await this.up(services, limit, { flags });
  }

  private async unpause(): Promise<void> {
    for (const container of (await this.copy.containers()).values()) {
      if (container.State.Status === 'paused') await this.tell(container, 'unpause');
    }
  }

  private async tell(
    container: Container | undefined,
    action: 'stop' | 'restart' | 'unpause',
  ): Promise<void> {
    if (container) await control(this.copy.engine, container.Id, action);
  }

  async connect(): Promise<BusLink> {
    const container = (await this.copy.containers()).get(BUS);
    if (!container || !isRunning(container)) throw await upFailure(this.copy, '');
    const address = await this.reach.bus(container);
    if (!this.link) {
      const bus = new RedisBus({ ...address, password: this.copy.password });
      this.link = { bus, rollCall: new RollCall(bus) };
    }
    return this.link;
  }

  /** The wrapped members whose sidecar does not answer in time. */
  private async silent(limitMs: number): Promise<typeof this.wrapped> {
    const { rollCall } = await this.connect();
    const names = this.wrapped.map(({ name }) => name);
    const absent = await rollCall.absent(names, limitMs);
    return this.wrapped.filter(({ name }) => absent.includes(name));
  }

  /** A process can be stuck inside a container that runs. */
  private async restartSilent(justStarted: string[], limit: AbortSignal): Promise<void> {
    let silent = await this.silent(SILENCE_LIMIT_MS);
    const containers = await this.copy.containers();
    if (silent.length > 0 && silent.length === this.wrapped.length) {
      await this.tell(containers.get(BUS), 'restart');
      silent = await this.silent(SILENCE_LIMIT_MS);
    }
    for (const { sidecar } of silent) {
      if (justStarted.includes(sidecar) || limit.aborted) continue;
      await this.tell(containers.get(sidecar), 'restart');
    }
  }

  private async awaitSidecars(limit: AbortSignal): Promise<void> {
    for (let silent; (silent = await this.silent(1000)).length > 0;) {
      const containers = await this.copy.containers();
      const failed = silent.find(
        ({ sidecar }) => limit.aborted || !isRunning(containers.get(sidecar)),
      );
      if (!failed) continue;
      throw await sidecarFailure(this.copy.engine, failed.service, containers.get(failed.sidecar));
    }
  }

  /** Compose sees no change in bind-mounted source, and a kept stack would go on with the old code. */
  private async stopEdited(): Promise<void> {
    const containers = await this.copy.containers();
    for (const { name, definition } of this.members) {
      const container = containers.get(name);
      if (!container || !isRunning(container)) continue;
      if (editedSince(this.copy.wrapping, definition, Date.parse(container.State.StartedAt)))
        await this.tell(container, 'stop');
    }
  }

  /** A sidecar that starts again gets a new network, and leaves its services in the old one. */
  private async stopStranded(): Promise<string[]> {
    const containers = await this.copy.containers();
    const stranded = [];
    for (const { name } of this.members) {
      const container = containers.get(name);
      const sidecar = containers.get(sidecarAround(this.members, name) ?? '');
      if (!container || !sidecar) continue;
      if (isFinished(container) && !this.readiness.lasting.has(name)) continue;
      if (container.HostConfig.NetworkMode !== `container:${sidecar.Id}`) {
        await removeContainer(this.copy.engine, container.Id);
      } else if (Date.parse(container.State.StartedAt) < Date.parse(sidecar.State.StartedAt)) {
        await this.tell(container, 'stop');
      } else continue;
      stranded.push(name);
    }
    return stranded;
  }
}

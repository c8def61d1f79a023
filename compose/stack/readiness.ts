import { setTimeout as sleep } from 'node:timers/promises';
import { exposedPorts, isFinished, isRunning, type Container } from '../engine/containers';
import { sidecarAround, type StackMember } from '../project/layout';
import { declaredPorts, tcpPorts } from '../project/model';
import { StartActivity } from './activity';
import { Consumers } from './consumers';
import { hasFailed, serviceFailure, upFailure } from './failures';
import type { Containers, PrivateCopy } from './private-copy';
import { parseSockets, readSockets, type ServiceSockets } from './sockets';
import { StoreReadiness } from './store-readiness';

const POLL_MS = 200;
/** A wait is named once it has lasted this long, and looked at less often. */
const LONG_WAIT_MS = 5000;
const LONG_POLL_MS = 700;
/** For a service that may never listen (a worker), or already does on some port. */
const SHORT = { quietMs: 2000, limitMs: 15_000 };
/** For one that declares ports and listens on none. */
const LONG = { quietMs: 15_000, limitMs: Infinity, allowsForLoad: true };

/** What a service has yet to do. */
interface Awaited {
  member: StackMember;
  /** Completes "Waiting for NAME to ...". */
  step: string;
  /** It may never do so and still work, so running out of time is only worth a warning. */
  optional?: boolean;
}

/** One service in one round of looking. */
interface Look {
  member: StackMember;
  container: Container;
  all: Containers;
  /** Reads them at most once. */
  sockets(): Promise<ServiceSockets>;
}

/**
 * Decides when services are ready. Each must run; listen, if it is a store; pass its health check,
 * or else listen on its ports or go quiet; and connect to its store, if it consumes from one.
 */
export class Readiness {
  /** The services known not to be one-shot. For them, even a clean exit is a crash. */
  readonly lasting = new Set<string>();
  /** What each service listened on when it was last ready. Later starts wait for just that. */
  private readonly ports = new Map<string, number[]>();
  private readonly stores: StoreReadiness;
  private readonly consumers = new Consumers();
  private readonly activity: StartActivity;
  private readonly members: StackMember[];

  constructor(
    private readonly copy: PrivateCopy,
    private readonly warn: (sentence: string) => void,
    private readonly progress: (line: string) => void,
    private readonly askForSockets: (sidecar: string) => Promise<string | undefined>,
  ) {
    this.activity = new StartActivity(copy.engine);
    this.members = copy.wrapping.members;
    this.stores = new StoreReadiness(this.members, this.activity);
  }

  /** Throws when a service fails, or is not ready by the time that `limit` aborts. */
  async waitFor(members: StackMember[], limit: AbortSignal): Promise<void> {
    const longFrom = Date.now() + LONG_WAIT_MS;
    const named = new Set<string>();
    this.activity.noteStep();
    let pending: Awaited[] = members.map((member) => ({ member, step: 'start' }));
    do {
      const all = await this.copy.containers();
      const found = await Promise.all(pending.map(({ member }) => this.look(member, all, limit)));
      // A look that was cut short saw nothing.
      if (limit.aborted) break;
      pending = found.filter((awaited) => awaited !== undefined);
      if (pending.length === 0) return;
      const isLong = Date.now() > longFrom;
      for (const line of isLong ? pending.map(waitingLine) : []) {
        if (!named.has(line)) this.progress(line);
        named.add(line);
      }
      await sleep(isLong ? LONG_POLL_MS : POLL_MS);
    } while (!limit.aborted);
    await this.giveUp(pending);
  }

  private async giveUp(pending: Awaited[]): Promise<void> {
    const all = await this.copy.containers();
    const required = pending.filter(({ optional }) => !optional);
    // The others may only be waiting for a store.
    const late =
      required.find(({ member }) => this.stores.portsOf(member, all).length) ?? required[0];
    if (late) {
      const container = all.get(late.member.name);
      const { engine } = this.copy;
      throw await (container
        ? serviceFailure(engine, container, late.step)
        : upFailure(this.copy, ''));
    }
    for (const { member, step } of pending) {
      this.warn(
        `${member.service} did not ${step} within the start timeout, so its work may be missing.`,
      );
    }
  }

  private async look(
    member: StackMember,
    all: Containers,
    limit: AbortSignal,
  ): Promise<Awaited | undefined> {
    const container = all.get(member.name);
    if (container ? isFinished(container) : member.definition.provider) return undefined;
    if (container && hasFailed(container)) throw await serviceFailure(this.copy.engine, container);
    if (!container || !isRunning(container)) return { member, step: 'start' };

    let read: Promise<ServiceSockets> | undefined;
    const look = {
      member,
      container,
      all,
      sockets: () => (read ??= this.socketsOf(member, all, limit)),
    };
    const step = (await this.stores.step(member, all, look.sockets)) ?? this.healthStep(look);
    if (step) return { member, step };
    const store = await this.awaitedStore(look);
    if (store) return { member, step: `connect to ${store}`, optional: true };
    const portStep = container.State.Health ? undefined : await this.portStep(look);
    return portStep ? { member, step: portStep } : undefined;
  }

  private healthStep({ member, container }: Look): string | undefined {
    const { Health } = container.State;
    if (!Health) return undefined;
    this.lasting.add(member.name);
    if (Health.Status === 'healthy') return undefined;
    this.activity.noteActivity();
    return 'pass its health check';
  }

  private async awaitedStore(look: Look): Promise<string | undefined> {
    const { member, container, all } = look;
    const stores = this.stores.mentionedBy(member, all);
    if (stores.length === 0 || this.stores.portsOf(member, all).length > 0) return undefined;
    const { listening, peers } = await look.sockets();
    const isWorker = listening.length === 0 && declaredPorts(member.definition).length === 0;
    const startedAt = Date.parse(container.State.StartedAt);
    const consumer = { name: member.name, isWorker, startedAt, peers, stores };
    const hadConnected = this.consumers.hasConnected(member.name);
    const store = this.consumers.awaitedStore(consumer, Date.now());
    // A consumer has more to do after connecting, and a server may listen only then.
    if (!hadConnected && this.consumers.hasConnected(member.name)) this.activity.noteStep();
    return store;
  }

  private async portStep({ member, container, all, sockets }: Look): Promise<string | undefined> {
    const known = this.ports.get(member.name);
    if (known?.length === 0) return undefined;
    const { listening } = await sockets();
    const declared = known ?? declaredPorts(member.definition);
    const wanted = known ?? [...declared, ...tcpPorts(exposedPorts(container))];
    if (listening.length === 0 || wanted.some((port) => !listening.includes(port))) {
      const silent = declared.filter((port) => !listening.includes(port));
      const expected = known !== undefined || (silent.length > 0 && listening.length === 0);
      const settled = await this.activity.hasSettled(container.Id, expected ? LONG : SHORT);
      const storeIsLate = this.stores.mentionedBy(member, all).some(({ readyAt }) => !readyAt);
      if (!settled || storeIsLate) {
        return silent.length > 0 ? `listen on port ${silent.join(' and ')}` : 'finish starting';
      }
      for (const port of silent)
        this.warn(`${member.service} does not listen on its port ${port}.`);
    }
    this.ports.set(member.name, listening);
    if (listening.length > 0) this.lasting.add(member.name);
    return undefined;
  }

  private async socketsOf(
    member: StackMember,
    all: Containers,
    limit: AbortSignal,
  ): Promise<ServiceSockets> {
    const sidecar = sidecarAround(this.members, member.name);
    const id = all.get(sidecar ?? member.name)?.Id;
    // The host's ports say nothing about a service that shares them.
    if (!id || member.definition.network_mode === 'host') return { listening: [], peers: [] };
    // Asking is far cheaper than running a command in a container.
    const told = member.sidecar && (await this.askForSockets(member.name));
    if (told) return parseSockets(told);
    return readSockets(this.copy.engine, { id, isSidecar: Boolean(sidecar) }, limit);
  }
}

const waitingLine = ({ member, step }: Awaited): string =>
  `Waiting for ${member.service} to ${step}`;

import { randomUUID } from 'node:crypto';
import { lookup, lookupService } from 'node:dns/promises';
import { isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Arming } from '../../../wire/arming';
import type { Bus } from '../../../wire/bus';
import {
  allowsAddress,
  isAllowed,
  type OutsideQuestion,
  type OutsideReply,
  type OutsideRequest,
  type OutsideVerdict,
} from '../../../wire/outside';
import { type Peer, plainAddress } from '../../transport/route';

const VERDICT_LIMIT_MS = 30_000;
const NAME_LIMIT_MS = 1000;

/** A verdict, and where the reply goes if the verdict is to send. */
export type Ruling = OutsideVerdict & { keep(reply: OutsideReply | null): void };

/**
 * Nothing leaves the stack without the controller's word, since only the controller knows what all
 * the stacks of a run have sent. Where no word comes, nothing is sent.
 */
export class OutsideGate {
  private bus: Bus | null = null;
  private readonly waiting = new Map<string, (verdict: OutsideVerdict) => void>();
  private allowed?: string[];
  private readonly names = new Map<string, Promise<string>>();

  constructor(
    private readonly service: string,
    /** That of the execution under way. */
    private readonly arming: () => Arming | undefined,
    private readonly isNeighbour: (address: string) => boolean,
  ) {}

  async connect(bus: Bus): Promise<void> {
    this.bus = bus;
    await bus.subscribe('outside-verdicts', ({ ticket, verdict }) =>
      this.waiting.get(ticket)?.(verdict),
    );
  }

  /**
   * Whether a connection may go on as any other. One address may serve many hosts, so it decides
   * only where the traffic will name none.
   */
  async isLive(peer: Peer, namesItsHost: boolean): Promise<boolean> {
    const address = plainAddress(peer.address);
    const allowed = await this.allowedHosts();
    if (!allowed) return true;
    const isNamed = [address, peer.host].some(
      (host) => host && isAllowed(allowed, endpoint(host, peer.port)),
    );
    if (isNamed) return true;
    // During an execution, the sidecar has been told all of the stack's addresses.
    const mayBeOwn = !this.arming() && this.isNeighbour(address);
    if (mayBeOwn && (await this.ask({ type: 'own', address })).type === 'send') return true;
    // The sidecar shares its service's hosts file and resolver, so it finds the same addresses.
    return !namesItsHost && !peer.host && allowsAddress(allowed, address, peer.port, lookup);
  }

  async isAllowed(to: string): Promise<boolean> {
    return isAllowed((await this.allowedHosts()) ?? [], to);
  }

  /** Another command may allow other hosts. Asking now spares the first call the wait. */
  askAfresh(): void {
    this.allowed = undefined;
    void this.allowedHosts();
  }

  /** `host:port`, by the best name that there is. */
  async nameOf(peer: Peer): Promise<string> {
    const address = plainAddress(peer.address);
    if (peer.host) return endpoint(peer.host, peer.port);
    const name =
      this.names.get(address) ??
      Promise.race([
        lookupService(address, peer.port).then(({ hostname }) => hostname),
        sleep(NAME_LIMIT_MS, address, { ref: false }),
      ]).catch(() => address);
    this.names.set(address, name);
    return endpoint(await name, peer.port);
  }

  async mayPassUnrecorded(to: string, what: string): Promise<boolean> {
    return (await this.ask({ type: 'unrecordable', to, what })).type === 'send';
  }

  async rule(request: OutsideRequest, givenUp?: Promise<void>): Promise<Ruling> {
    const { execution, targets = [] } = this.arming() ?? {};
    const ticket = randomUUID();
    const question: OutsideQuestion = {
      type: 'request',
      request,
      execution,
      faulted: targets.some(({ fault }) => fault),
    };
    const keep: Ruling['keep'] = (reply) =>
      this.bus?.publish('outside', { type: 'reply', ticket, service: this.service, reply });
    const verdict = this.ask(question, ticket);
    void givenUp?.then(() =>
      this.bus?.publish('outside', { type: 'given-up', ticket, service: this.service }),
    );
    return { ...(await verdict), keep };
  }

  /** Null while no command is in charge. */
  private async allowedHosts(): Promise<string[] | null> {
    if (this.allowed) return this.allowed;
    const verdict = await this.ask({ type: 'terms' });
    if (verdict.type === 'terms') return (this.allowed = verdict.allowed);
    return verdict.type === 'send' ? null : [];
  }

  private async ask(question: OutsideQuestion, ticket = randomUUID()): Promise<OutsideVerdict> {
    const { bus, service } = this;
    if (!bus) return { type: 'refuse' };
    // Between runs, a kept stack is the user's own, and calls whom it likes.
    const isAttended = this.arming() || (await bus.hasListener('outside').catch(() => true));
    if (!isAttended) return { type: 'send' };
    return new Promise((resolve) => {
      const settle = (verdict: OutsideVerdict): void => {
        clearTimeout(limit);
        this.waiting.delete(ticket);
        resolve(verdict);
      };
      const limit = setTimeout(() => settle({ type: 'refuse' }), VERDICT_LIMIT_MS).unref();
      this.waiting.set(ticket, settle);
      bus.publish('outside', { ...question, ticket, service });
    });
  }
}

const endpoint = (host: string, port: number): string =>
  `${isIPv6(host) ? `[${host}]` : host}:${port}`;

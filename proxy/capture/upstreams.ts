import type { Socket } from 'node:net';
import { codeOf } from '../../wire/errors';
import type { TcpFlow } from './flow';
import type { SynVerdict } from './syn-queue';

/** A client that gave up while its SYN was held never comes for its upstream. */
const UNCLAIMED_MS = 3000;

const VERDICTS: Record<string, SynVerdict> = {
  EHOSTUNREACH: 'unreachable',
  ENETUNREACH: 'unreachable',
  ETIMEDOUT: 'drop',
};

interface Dialled {
  socket: Socket;
  expiry: NodeJS.Timeout;
}

/** Dials each destination while the client's SYN waits, so that its `connect` ends as the dial does. */
export class Upstreams {
  private readonly dialling = new Set<string>();
  private readonly dialled = new Map<string, Dialled>();

  constructor(private readonly dial: (flow: TcpFlow) => Promise<Socket>) {}

  async prepare(flow: TcpFlow): Promise<SynVerdict> {
    const key = keyOf(flow);
    // A SYN is sent again when its answer is slow.
    if (this.dialling.has(key)) return 'drop';
    if (this.dialled.has(key)) return 'release';
    this.dialling.add(key);
    try {
      const socket = await this.dial(flow);
      const expiry = setTimeout(() => this.take(key)?.destroy(), UNCLAIMED_MS);
      this.dialled.set(key, { socket, expiry });
      return 'release';
    } catch (error) {
      return VERDICTS[codeOf(error) ?? ''] ?? 'refused';
    } finally {
      this.dialling.delete(key);
    }
  }

  /** The upstream for an accepted connection. Dials now if its SYN was not held. */
  async claim(flow: TcpFlow): Promise<Socket> {
    // REDIRECT changes the source port when two flows would otherwise look the same.
    const route = routeOf(flow);
    const socket =
      this.take(keyOf(flow)) ??
      this.take([...this.dialled.keys()].find((key) => key.startsWith(route)) ?? '');
    return socket ?? this.dial(flow);
  }

  private take(key: string): Socket | undefined {
    const found = this.dialled.get(key);
    this.dialled.delete(key);
    clearTimeout(found?.expiry);
    return found?.socket;
  }
}

function routeOf({ source, destination }: TcpFlow): string {
  return `${destination.address} ${destination.port} ${source.address} `;
}

function keyOf(flow: TcpFlow): string {
  return routeOf(flow) + flow.source.port;
}

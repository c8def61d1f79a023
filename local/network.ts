import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { Sidecar, type SidecarOptions } from '../proxy/sidecar';
import type { Bus } from '../wire/bus';
import { dial, LOOPBACK } from './ports';

/** A port of a service. */
export interface ServicePort {
  service: string;
  /** As others know it. */
  port: number;
  /** Where its process really listens. */
  actual: number;
}

/** A loopback listener whose connections one sidecar intercepts. */
interface Hop {
  direction: 'inbound' | 'outbound';
  /** The service whose sidecar this is. */
  owner: string;
  /** The other party; null for the test. */
  peer: string | null;
  to: ServicePort;
  /** The port to forward to. */
  next: number;
}

/** Stands in for the redirects of a wrapped container, with one listener for each hop. */
export class LoopbackNetwork {
  /** When each service last opened a connection to another. */
  readonly connectedAt = new Map<string, number>();
  private readonly sidecars = new Map<string, Sidecar>();
  private readonly routes = new Map<string, number>();
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  async addSidecar(
    service: string,
    bus: Bus,
    options: Pick<SidecarOptions, 'authority'>,
  ): Promise<void> {
    const sidecar = new Sidecar({ id: service, service, addresses: () => [], ...options });
    this.sidecars.set(service, sidecar);
    await sidecar.connect(bus);
  }

  /** The port on which the test reaches an endpoint, through its sidecar. */
  entry(to: ServicePort, listenOn = 0): Promise<number> {
    return this.inbound(null, to, listenOn);
  }

  /** The port on which a service reaches an endpoint, through both their sidecars. */
  async route(caller: string, to: ServicePort): Promise<number> {
    const key = `${caller} ${to.actual}`;
    const port =
      this.routes.get(key) ??
      (await this.listen(0, {
        direction: 'outbound',
        owner: caller,
        peer: to.service,
        to,
        next: await this.inbound(caller, to, 0),
      }));
    this.routes.set(key, port);
    return port;
  }

  get ports(): number[] {
    return this.servers.flatMap((server) => (server.address() as AddressInfo | null)?.port ?? []);
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const sidecar of this.sidecars.values()) sidecar.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private inbound(peer: string | null, to: ServicePort, listenOn: number): Promise<number> {
    const hop: Hop = { direction: 'inbound', owner: to.service, peer, to, next: to.actual };
    return this.listen(listenOn, hop);
  }

  private async listen(port: number, hop: Hop): Promise<number> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      void this.forward(this.track(client), hop);
    });
    await once(server.listen(port, LOOPBACK), 'listening');
    this.servers.push(server);
    return (server.address() as AddressInfo).port;
  }

  private async forward(client: Socket, { direction, owner, peer, to, next }: Hop): Promise<void> {
    const redial = async (): Promise<Socket> => this.track(await dial(next));
    const upstream = await redial().catch(() => null);
    if (client.destroyed) return void upstream?.destroy();
    if (!upstream) return void client.resetAndDestroy();
    if (direction === 'outbound') this.connectedAt.set(owner, performance.now());
    this.sidecars.get(owner)?.intercept({
      direction,
      client,
      upstream,
      redial,
      peer: { address: LOOPBACK, port: to.port, service: peer },
    });
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    // A reset may come before the sidecar listens for it. The socket's closing says enough.
    return socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
  }
}

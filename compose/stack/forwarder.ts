import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Address } from '../../wire/store-site';

/** A port of ours that leads to an address which may change. */
export class Forwarder {
  target?: Address;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const target = this.choose ? this.choose(client) : this.target;
    if (!target) return void client.destroy();
    const upstream = connect({ ...target, allowHalfOpen: true, noDelay: true });
    this.relay(client, upstream);
    this.relay(upstream, client);
  });

  /** `choose` gives each connection a target of its own. */
  constructor(private readonly choose?: (client: Socket) => Address | undefined) {}

  /** An empty `host` stands for every address of this machine. */
  async listen(port: number, host = '127.0.0.1'): Promise<this> {
    await once(this.server.listen({ port, host: host || undefined }), 'listening');
    return this;
  }

  get address(): Address {
    return { host: '127.0.0.1', port: (this.server.address() as AddressInfo).port };
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private relay(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('close', () => this.sockets.delete(from));
    // A cut connection is a fault's whole effect, so it must arrive as one.
    from.on('error', () =>
      to.connecting || to.writableEnded ? to.destroy() : to.resetAndDestroy(),
    );
    from.pipe(to);
  }
}

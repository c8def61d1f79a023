import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { isFromAnotherUser } from '../../host/socket-table';
import type { Address } from '../../wire/store-site';
import type { Engine } from '../engine/api';

/** Joins its standard streams to a port of the loopback, until either side closes. */
const RELAY = 'exec 3<>"/dev/tcp/127.0.0.1/$0"; cat <&0 >&3 & cat <&3 & wait -n; kill $(jobs -p)';

/**
 * A port on our loopback that leads to a port on a sidecar's, through the engine. So a store needs
 * no published port, and sees a local client whose traffic no rule captures.
 */
export class StoreTunnel {
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => {
    // The store takes this for a local client, which it may let in with no password.
    if (isFromAnotherUser(client)) return void client.destroy();
    this.sockets.add(client);
    client.on('error', () => {}).on('close', () => this.sockets.delete(client));
    this.relay(client).catch(() => client.destroy());
  });

  constructor(
    private readonly engine: Engine,
    /** The sidecar's container, by its name, which outlasts recreating. */
    private readonly sidecar: string,
    private readonly port: number,
  ) {}

  async listen(): Promise<Address> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return { host: '127.0.0.1', port: (this.server.address() as AddressInfo).port };
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async relay(client: Socket): Promise<void> {
    const stream = (await this.engine.follow(async (docker) => {
      const exec = await docker.getContainer(this.sidecar).exec({
        Cmd: ['bash', '-c', RELAY, String(this.port)],
        AttachStdin: true,
        AttachStdout: true,
      });
      const started = await exec.start({ hijack: true, stdin: true });
      docker.modem.demuxStream(started, client, client);
      return started;
    })) as Duplex;
    stream.on('error', () => client.destroy()).on('end', () => client.end());
    if (client.destroyed) stream.destroy();
    else client.on('close', () => stream.destroy()).pipe(stream);
  }
}

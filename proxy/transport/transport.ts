import type { Socket } from 'node:net';
import type { Channel } from './channel';
import type { Direction, Peer } from './route';
import { channelOf } from './socket-channel';

/** A connection that was meant for somewhere else. */
export interface Intercepted {
  direction: Direction;
  client: Socket;
  /** Already connected. */
  upstream: Socket;
  redial(): Promise<Socket>;
  peer: Peer;
}

/** Both ends of an intercepted connection. Relays know no other way to the network. */
export interface Transport {
  client: Channel;
  upstream: Channel;
  /** The port that the client dialled, which is not always the one that `upstream` reached. */
  port: number;
  /** Opens another channel to the same destination, for a second delivery. */
  redial(): Promise<Channel>;
}

/** Why the TLS on a route cannot be opened. */
export type TlsRefusal =
  | 'distrust'
  | 'unverified-server'
  | 'client-certificate'
  | 'channel-binding'
  | 'certificate-proof'
  | 'handshake';

interface ChannelWatcher {
  /** A listener of one of the channels threw. */
  failed(error: unknown): void;
  /** The last channel has closed. */
  closed(): void;
}

/** The open channels of one intercepted connection. */
export class Channels {
  private readonly open = new Set<Channel>();

  constructor(private readonly watcher: ChannelWatcher) {}

  get allClosed(): boolean {
    return this.open.size === 0;
  }

  transportOf({ client, upstream, peer, redial }: Intercepted): Transport {
    return {
      client: this.adopt(client),
      upstream: this.adopt(upstream),
      port: peer.port,
      redial: async () => this.adopt(await redial()),
    };
  }

  resetAll(): void {
    for (const channel of this.open) channel.reset();
  }

  private adopt(socket: Socket): Channel {
    const channel = channelOf(socket, (error) => this.watcher.failed(error));
    if (channel.destroyed) return channel;
    this.open.add(channel);
    return channel.once('close', () => {
      this.open.delete(channel);
      if (this.allClosed) this.watcher.closed();
    });
  }
}

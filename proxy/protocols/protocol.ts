import type { ProtocolName } from '../../wire/call';
import type { Tap } from '../recording/tap';
import type { Channel } from '../transport/channel';
import type { TlsRefusal, Transport } from '../transport/transport';

/** One protocol: how to recognise it, and how to relay a connection that speaks it. */
export interface Protocol {
  /** Given by a protocol that a project may leave unread. */
  name?: ProtocolName;
  /** Whether its requests can carry the mark. Others are only piped on their way into a service. */
  carriesMark: boolean;
  /** Judges the first bytes of a connection, from whichever end spoke first. */
  recognise(speaker: 'client' | 'server', bytes: Buffer): 'yes' | 'no' | 'need-more';
  /** Takes over both channels, and closes them in the end. */
  relay(link: Link): void;
}

/** What a relay is given. Both channels are paused, with the bytes that were judged put back unread. */
export interface Link extends Transport {
  tap: Tap;
  /**
   * Both ends have agreed to go on in TLS, and the relay has let go of the channels. `relay` gets
   * what is inside. Where that cannot be read, the connection is listed with `reason` and piped.
   */
  startTls(reason: string, relay: (inside: Link) => void): void;
  /** Given inside TLS. */
  tls?: OpenedTls;
}

export interface OpenedTls {
  /** Cuts the connection, and passes its route through from now on. */
  refuse(refusal: TlsRefusal): void;
  /** Another channel to the destination, with no TLS. Never given for a host outside the stack. */
  dialInClear?: () => Promise<Channel>;
}

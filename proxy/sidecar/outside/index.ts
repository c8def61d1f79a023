// A connection that leaves the stack is relayed as any other, but to a stand-in in this process:
//
//   service ─▶ relay (records, injects faults) ─▶ stand-in ─ only on the controller's word ─▶ host
import { http } from '../../protocols/http';
import { http2 } from '../../protocols/http2';
import type { Link, Protocol } from '../../protocols/protocol';
import { smtp } from '../../protocols/smtp';
import type { Channel } from '../../transport/channel';
import type { Peer } from '../../transport/route';
import { channelPair } from './channel-pair';
import type { OutsideGate } from './gate';
import { standInForHttp } from './http';
import { standInForHttp2 } from './http2';
import type { Provider } from './provider';
import { standInForSmtp } from './smtp';

const STAND_INS = new Map([
  [http, standInForHttp],
  [http2, standInForHttp2],
]);

/**
 * The link on which to relay a connection whose peer may be outside: the same one if its traffic
 * is to reach the peer, and null if it must be cut. `reading` is its protocol, or why it has none.
 */
export async function linkOutside(
  link: Link,
  reading: Protocol | string,
  gate: OutsideGate,
  peer: Peer,
): Promise<Link | null> {
  if (await isLive(reading, gate, peer)) return link;
  const serve = typeof reading === 'string' ? undefined : STAND_INS.get(reading);
  if (serve) return httpLink(link, serve, gate, peer);
  if (reading === smtp) return mailLink(link, gate, peer, false);
  return (await mayPassUnrecorded(reading, gate, peer)) ? link : null;
}

/** For a connection that already reaches its peer, as an earlier command or none let it. */
export async function mayGoOn(
  reading: Protocol | string,
  gate: OutsideGate,
  peer: Peer,
): Promise<boolean> {
  if (await isLive(reading, gate, peer)) return true;
  return !speaksHttp(reading) && reading !== smtp && mayPassUnrecorded(reading, gate, peer);
}

const speaksHttp = (reading: Protocol | string): boolean => reading === http || reading === http2;

const isLive = (reading: Protocol | string, gate: OutsideGate, peer: Peer): Promise<boolean> =>
  gate.isLive(peer, speaksHttp(reading));

async function mayPassUnrecorded(
  reading: Protocol | string,
  gate: OutsideGate,
  peer: Peer,
): Promise<boolean> {
  const what = typeof reading === 'string' ? reading : 'a store or a broker';
  return gate.mayPassUnrecorded(await gate.nameOf(peer), what);
}

function httpLink(
  link: Link,
  serve: (channel: Channel, provider: Provider) => void,
  gate: OutsideGate,
  peer: Peer,
): Link {
  let unused: Channel | null = link.upstream;
  const dial = async (): Promise<Channel> => {
    const first = unused;
    unused = null;
    if (first && !first.destroyed && !first.readableEnded) return first;
    first?.destroy();
    return link.redial();
  };
  const open = (): Channel => {
    const [near, far] = channelPair();
    serve(far, { gate, peer, dial });
    return near;
  };
  link.client.once('close', () => unused?.destroy());
  return { ...link, upstream: open(), redial: async () => open() };
}

function mailLink(link: Link, gate: OutsideGate, peer: Peer, greeted: boolean): Link {
  const [near, far] = channelPair();
  const { client, upstream: real, redial } = link;
  standInForSmtp(far, real, { gate, peer, dial: redial }, greeted).catch(() => far.destroySoon());
  client.once('close', () => real.destroy());
  return {
    ...link,
    upstream: near,
    redial: () => Promise.reject(new Error('A mail is never sent on.')),
    startTls: (reason, relay) =>
      link.startTls(reason, (inside) => relay(mailLink(inside, gate, peer, true))),
  };
}

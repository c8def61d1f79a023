import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, isIPv6, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { messageOf } from '../../wire/errors';
import { resetSocket } from '../transport/socket-channel';
import { Callers } from './callers';
import { Firewall } from './firewall';
import type { FlowEnd, TcpFlow } from './flow';
import type { Interceptor } from './interceptor';
import { type Family, LISTENER_PORT, listeningOnly, redirection, synHolding } from './rules';
import { dial, dialOut, flowOfSocket } from './sockets';
import { openSynQueue } from './syn-queue';
import { Upstreams } from './upstreams';

const CAP_NET_ADMIN = 1n << 12n;

type Warn = (sentence: string) => void;

/** Brings every TCP connection into or out of this network namespace to the sidecar. */
export async function startCapture(
  sidecar: Interceptor,
  portsFromInside: number[],
  warn: Warn,
): Promise<void> {
  requireNetAdmin();
  const firewalls = new Map<Family, Firewall>();
  const callers = new Callers(firewalls, warn);
  // After a restart the old rules already send connections here, while the new ones are being set.
  const installed = installRedirection(firewalls, portsFromInside, warn);

  const dialFor = async ({ direction, source, destination }: TcpFlow): Promise<Socket> => {
    await installed;
    if (direction === 'outbound') {
      if (sidecar.refuses(destination.address, destination.port)) throw new Error('blocked');
      return dialOut(destination);
    }
    if (destination.port === LISTENER_PORT) throw new Error('not a port of the service');
    return dial(destination, { mark: await callers.markFor(source.address) });
  };
  const upstreams = new Upstreams(dialFor);

  const accept = async (client: Socket): Promise<void> => {
    const flow = flowOfSocket(client);
    if (!flow || isListenerItself(flow)) throw new Error('not a redirected connection');
    const upstream = await upstreams.claim(flow);
    if (client.destroyed || upstream.destroyed) {
      resetSocket(upstream);
      throw new Error('reset before it was relayed');
    }
    const { direction } = flow;
    sidecar.intercept({
      direction,
      client,
      upstream,
      peer: peerOf(flow),
      redial: () => dialFor(flow),
    });
  };
  const listener = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on('error', () => {});
    accept(client).catch(() => resetSocket(client));
  }).listen({ port: LISTENER_PORT, backlog: 4096 });

  await Promise.all([once(listener, 'listening'), installed]);
  const queue = openSynQueue((flow) => upstreams.prepare(flow));
  for (const [family, firewall] of firewalls) await keepPortsClosed(family, firewall, queue, warn);
}

/** The addresses by which other containers know this one. */
export function ownAddresses(): string[] {
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, address }) => !internal && !address.startsWith('fe80:'))
    .map(({ address }) => address);
}

/** The other party, and the port of the one that is called. */
function peerOf({ direction, source, destination }: TcpFlow): FlowEnd {
  if (direction === 'outbound') return destination;
  // Only the engine's forwarder arrives from our own address, and it speaks for the host.
  const address = source.address === destination.address ? '127.0.0.1' : source.address;
  return { address, port: destination.port };
}

function requireNetAdmin(): void {
  const effective = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  if ((BigInt(`0x${effective ?? 0}`) & CAP_NET_ADMIN) === 0n) {
    throw new Error('it lacks the NET_ADMIN capability, which it needs to redirect connections');
  }
}

async function installRedirection(
  firewalls: Map<Family, Firewall>,
  portsFromInside: number[],
  warn: Warn,
): Promise<void> {
  firewalls.set(4, await Firewall.open(4, redirection(4, portsFromInside)));
  if (!ownAddresses().some((address) => isIPv6(address))) return;
  try {
    firewalls.set(6, await Firewall.open(6, redirection(6, portsFromInside)));
  } catch (error) {
    warn(`IPv6 connections are not intercepted (${messageOf(error)}).`);
  }
}

/** A bare redirection would make every `connect` succeed, which fools wait-for scripts. */
async function keepPortsClosed(
  family: Family,
  firewall: Firewall,
  queue: Promise<void>,
  warn: Warn,
): Promise<void> {
  try {
    await queue;
    await firewall.replace(synHolding(family));
  } catch (error) {
    const affected = await firewall.replace(listeningOnly(family)).then(
      () => 'from',
      () => 'from or to',
    );
    warn(
      `An IPv${family} connection ${affected} a service succeeds and is then reset when the port is closed, ` +
        `so wait-for scripts may go on too early: the engine lacks NFQUEUE (${messageOf(error)}).`,
    );
  }
}

/** Relaying a connection that was made straight to the listener would loop for ever. */
function isListenerItself({ destination: { address, port } }: TcpFlow): boolean {
  return (
    port === LISTENER_PORT && (/^(127\.|::1$)/.test(address) || ownAddresses().includes(address))
  );
}

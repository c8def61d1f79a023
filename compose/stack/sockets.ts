import { SocketAddress } from 'node:net';
import type { Engine } from '../engine/api';
import { shell } from '../engine/containers';

const TABLES = 'cat /proc/net/tcp /proc/net/tcp6';
/** A sidecar sees its service's sockets in the tables, but only its own processes. */
const OWN_SOCKETS = 'ls -l /proc/[0-9]*/fd';

const ESTABLISHED = '01';
const LISTEN = '0A';
const ROW = /^\s*\d+: (\w+):(\w+) (\w+):(\w+) (\w\w)(?: +\S+){5} +(\d+)/gm;

export interface ServiceSockets {
  /** The ports on which it listens for others. */
  listening: number[];
  /** The addresses that it has a connection with. */
  peers: string[];
}

/**
 * Read from the kernel, since connecting would disturb the service, and Docker's proxy accepts
 * before anything listens behind it.
 */
export async function readSockets(
  engine: Engine,
  container: { id: string; isSidecar: boolean },
  signal: AbortSignal,
): Promise<ServiceSockets> {
  const script = container.isSidecar ? `${TABLES}; ${OWN_SOCKETS}` : TABLES;
  return parseSockets(await shell(engine, container.id, script, signal));
}

export function parseSockets(text: string): ServiceSockets {
  const sockets: ServiceSockets = { listening: [], peers: [] };
  for (const [, local = '', port = '', remote = '', , state, inode] of text.matchAll(ROW)) {
    if (text.includes(`socket:[${inode}]`)) continue;
    if (state === ESTABLISHED) sockets.peers.push(addressOf(remote));
    if (state === LISTEN && !/^(127\.|::1$)/.test(addressOf(local))) {
      sockets.listening.push(parseInt(port, 16));
    }
  }
  return sockets;
}

/** /proc/net writes an address as little-endian words of 32 bits. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address.replace(/^::ffff:(?=\d+\.)/, '');
}

import { isLoopback, parseSocketTable } from '../../host/socket-table';
import type { Engine } from '../engine/api';
import { shell } from '../engine/containers';

const TABLES = 'cat /proc/net/tcp /proc/net/tcp6';
/** A sidecar sees its service's sockets in the tables, but only its own processes. */
const OWN_SOCKETS = 'ls -l /proc/[0-9]*/fd';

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
  for (const { state, local, remote, inode } of parseSocketTable(text)) {
    if (text.includes(`socket:[${inode}]`)) continue;
    if (state === 'established') sockets.peers.push(remote.address);
    else if (!isLoopback(local.address)) sockets.listening.push(local.port);
  }
  return sockets;
}

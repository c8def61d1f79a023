import type { Engine } from '../engine/api';
import { shell } from '../engine/containers';

const TABLES = 'cat /proc/net/tcp /proc/net/tcp6';
/** A sidecar sees its service's sockets in the tables, but only its own processes. */
const OWN_SOCKETS = 'ls -l /proc/[0-9]*/fd';

/** As /proc/net writes them: 127.x.x.x, ::1 and ::ffff:127.x.x.x, in little-endian words. */
const LOOPBACK = /^(.{6}7F|0{24}01000000|0{16}FFFF0000.{6}7F)$/;
const LISTEN = '0A';

/**
 * The ports on which a service listens for others. Read from the kernel, since connecting would
 * disturb the service, and Docker's proxy accepts before anything listens behind it.
 */
export async function listeningPorts(
  engine: Engine,
  container: { id: string; isSidecar: boolean },
  signal: AbortSignal,
): Promise<number[]> {
  const script = container.isSidecar ? `${TABLES}; ${OWN_SOCKETS}` : TABLES;
  const text = await shell(engine, container.id, script, signal);
  return text.split('\n').flatMap((line) => {
    const [, local = '', , state, , , , , , inode] = line.trim().split(/\s+/);
    const [address = '', port = ''] = local.split(':');
    const listens = state === LISTEN && !LOOPBACK.test(address);
    return listens && !text.includes(`socket:[${inode}]`) ? [parseInt(port, 16)] : [];
  });
}

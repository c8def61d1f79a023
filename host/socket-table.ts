// Linux's tables of TCP sockets, as /proc/net/tcp and tcp6 give them.
import { readFileSync } from 'node:fs';
import { type Socket, SocketAddress } from 'node:net';

const STATES = { '01': 'established', '0A': 'listening' } as const;
const ROW = /^\s*\d+: (\w+):(\w+) (\w+):(\w+) (01|0A)(?: +\S+){3} +(\d+) +\S+ +(\d+)/gm;

export interface SocketRow {
  state: 'established' | 'listening';
  local: { address: string; port: number };
  remote: { address: string; port: number };
  uid: number;
  inode: string;
}

export function parseSocketTable(text: string): SocketRow[] {
  return [...text.matchAll(ROW)].map(
    ([, from = '', fromPort = '', to = '', toPort = '', state, uid, inode = '']) => ({
      state: STATES[state as keyof typeof STATES],
      local: { address: addressOf(from), port: parseInt(fromPort, 16) },
      remote: { address: addressOf(to), port: parseInt(toPort, 16) },
      uid: Number(uid),
      inode,
    }),
  );
}

/** Empty on any system but Linux. */
export const ownSocketTable = (): SocketRow[] =>
  parseSocketTable(readProc('/proc/net/tcp') + readProc('/proc/net/tcp6'));

/** The other end of a connection, if that is on this machine and still open. */
export const farEndOf = ({ localPort, remotePort }: Socket): SocketRow | undefined =>
  ownSocketTable().find(
    ({ local, remote }) => local.port === remotePort && remote.port === localPort,
  );

/** Whether a loopback connection comes from another user of this machine, as far as Linux tells. */
export function isFromAnotherUser(connection: Socket): boolean {
  const far = farEndOf(connection);
  return far !== undefined && far.uid !== process.geteuid?.();
}

export const isLoopback = (address: string): boolean => /^(127\.|::1$)/.test(address);

/** Empty for a file that is not there, as when its process has just ended. */
export function readProc(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** /proc/net writes an address as little-endian words of 32 bits. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address.replace(/^::ffff:(?=\d+\.)/, '');
}

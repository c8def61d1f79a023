import { isIPv6, Socket, type SocketConstructorOpts } from 'node:net';
import { plainAddress } from '../transport/route';
import { type FlowEnd, type TcpFlow, formatAddress } from './flow';
import { AF, getOption, openSocket, setOption, SOCK, SOL_SOCKET } from './libc';
import { MARKS } from './rules';

const SO_MARK = 36;
const SO_ORIGINAL_DST = 80;
const SOL_IP = 0;
const SOL_IPV6 = 41;

/** A Node socket on a descriptor that is not ready to be read yet. */
export function adopt(fd: number, options: SocketConstructorOpts = {}): Socket {
  return new Socket({ ...options, fd, manualStart: true } as SocketConstructorOpts);
}

interface ExemptOptions {
  mark?: number;
  allowHalfOpen?: boolean;
  localAddress?: string;
}

/** Starts a connection that the rules leave alone. A host name is resolved to IPv4. */
export function connectExempt(
  host: string,
  port: number,
  { mark = MARKS.own, allowHalfOpen = false, localAddress }: ExemptOptions = {},
): Socket {
  // Node makes its descriptor only as it connects, which is too late to mark the SYN.
  const fd = openSocket(isIPv6(host) ? AF.ipv6 : AF.ipv4, SOCK.stream);
  setOption(fd, SOL_SOCKET, SO_MARK, mark);
  return adopt(fd, { allowHalfOpen }).connect({
    host,
    port,
    localAddress,
    family: 4,
    noDelay: true,
  });
}

/**
 * For ten seconds after a reset, the kernel still treats a connection with the same ports as the old
 * one, redirected or not. So our dial must never take a source port of the service's, nor the service
 * one of ours. Linux gives even ports to a bare `connect`, and odd ones to a socket that binds first.
 */
export function dialOut(destination: FlowEnd): Promise<Socket> {
  const localAddress = isIPv6(destination.address) ? '::' : '0.0.0.0';
  return dial(destination, { localAddress });
}

export function dial({ address, port }: FlowEnd, options: ExemptOptions): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connectExempt(address, port, { ...options, allowHalfOpen: true });
    socket.on('error', reject).once('connect', () => resolve(socket));
  });
}

/** Where a redirected connection was going. Null if it has already been reset. */
export function flowOfSocket(socket: Socket): TcpFlow | null {
  const { remoteAddress, remotePort, localAddress } = socket;
  if (!remoteAddress || !remotePort || !localAddress) return null;
  const source = { address: plainAddress(remoteAddress), port: remotePort };
  // REDIRECT sends what leaves to loopback, and what arrives to the address of its interface.
  const direction = ['127.0.0.1', '::1'].includes(plainAddress(localAddress))
    ? 'outbound'
    : 'inbound';
  try {
    return { direction, source, destination: originalDestination(socket, isIPv6(source.address)) };
  } catch {
    return null;
  }
}

function originalDestination(socket: Socket, ipv6: boolean): FlowEnd {
  const { fd } = (socket as Socket & { _handle: { fd: number } })._handle;
  // A sockaddr_in6 or a sockaddr_in.
  const found = getOption(fd, ipv6 ? SOL_IPV6 : SOL_IP, SO_ORIGINAL_DST, ipv6 ? 28 : 16);
  const address = formatAddress(ipv6 ? found.subarray(8, 24) : found.subarray(4, 8));
  return { address, port: found.readUInt16BE(2) };
}

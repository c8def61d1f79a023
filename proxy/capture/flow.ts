import { SocketAddress } from 'node:net';

export interface FlowEnd {
  address: string;
  port: number;
}

/** A TCP connection as its client meant it, before any redirection. */
export interface TcpFlow {
  direction: 'inbound' | 'outbound';
  source: FlowEnd;
  destination: FlowEnd;
}

/** Four or sixteen bytes, as the text that Node gives for that address. */
export function formatAddress(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

/** Reads the addresses and ports of a TCP packet (RFC 791 §3.1, RFC 8200 §3, RFC 9293 §3.1). */
export function flowOfPacket(direction: TcpFlow['direction'], packet: Buffer): TcpFlow | null {
  const first = packet[0] ?? 0;
  const { protocolAt, sourceAt, size, tcpAt } =
    first >> 4 === 4
      ? { protocolAt: 9, sourceAt: 12, size: 4, tcpAt: Math.max(20, (first & 0xf) * 4) }
      : { protocolAt: 6, sourceAt: 8, size: 16, tcpAt: 40 };
  if (packet.length < tcpAt + 4 || packet[protocolAt] !== 6) return null;
  const endpoint = (index: number): FlowEnd => ({
    address: formatAddress(packet.subarray(sourceAt + index * size, sourceAt + (index + 1) * size)),
    port: packet.readUInt16BE(tcpAt + index * 2),
  });
  return { direction, source: endpoint(0), destination: endpoint(1) };
}

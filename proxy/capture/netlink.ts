// The messages of nfnetlink_queue, as laid out in linux/netlink.h and linux/netfilter/nfnetlink_queue.h.
// Headers are in host order (little-endian on x64 and arm64), and values in network order.

const NLMSG_ERROR = 2;
const NLM_F = { request: 1, ack: 4 };
const MESSAGE = { packet: 0x300, verdict: 0x301, config: 0x302 };
const CONFIG = { command: 1, parameters: 2, maxLength: 3 };
const ATTRIBUTE = { packetHeader: 1, verdictHeader: 2, mark: 3, payload: 10 };
const BIND = 1;
const COPY_PACKET = 2;
const HOOK_OUTPUT = 3;

/** nlmsghdr, then nfgenmsg. */
const HEADERS = 20;
/** Enough for the longest IPv4 header and the two ports. */
const BYTES_WANTED = 64;
const MOST_HELD = 8192;

export type QueueMessage =
  | { type: 'acknowledgement'; errno: number }
  | { type: 'packet'; id: number; outbound: boolean; payload: Buffer };

export function bindMessage(queue: number): Buffer {
  return message(MESSAGE.config, NLM_F.request | NLM_F.ack, queue, [
    attribute(CONFIG.command, Buffer.of(BIND, 0, 0, 0)),
    attribute(CONFIG.parameters, Buffer.concat([words(BYTES_WANTED), Buffer.of(COPY_PACKET)])),
    attribute(CONFIG.maxLength, words(MOST_HELD)),
  ]);
}

export function verdictMessage(queue: number, id: number, accept: boolean, mark?: number): Buffer {
  return message(MESSAGE.verdict, NLM_F.request, queue, [
    attribute(ATTRIBUTE.verdictHeader, words(Number(accept), id)),
    ...(mark === undefined ? [] : [attribute(ATTRIBUTE.mark, words(mark))]),
  ]);
}

export function* readMessages(datagram: Buffer): Generator<QueueMessage> {
  for (let at = 0; at + HEADERS <= datagram.length;) {
    const length = Math.max(HEADERS, datagram.readUInt32LE(at));
    const type = datagram.readUInt16LE(at + 4);
    if (type === NLMSG_ERROR) {
      yield { type: 'acknowledgement', errno: -datagram.readInt32LE(at + 16) };
    } else if (type === MESSAGE.packet) {
      const attributes = readAttributes(datagram.subarray(at + HEADERS, at + length));
      const header = attributes.get(ATTRIBUTE.packetHeader);
      const payload = attributes.get(ATTRIBUTE.payload) ?? Buffer.alloc(0);
      if (header) {
        const outbound = header[6] === HOOK_OUTPUT;
        yield { type: 'packet', id: header.readUInt32BE(0), outbound, payload };
      }
    }
    at += aligned(length);
  }
}

function readAttributes(bytes: Buffer): Map<number, Buffer> {
  const attributes = new Map<number, Buffer>();
  for (let at = 0; at + 4 <= bytes.length;) {
    const length = Math.max(4, bytes.readUInt16LE(at));
    attributes.set(bytes.readUInt16LE(at + 2), bytes.subarray(at + 4, at + length));
    at += aligned(length);
  }
  return attributes;
}

function message(type: number, flags: number, queue: number, attributes: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEADERS), ...attributes]);
  bytes.writeUInt32LE(bytes.length, 0);
  bytes.writeUInt16LE(type, 4);
  bytes.writeUInt16LE(flags, 6);
  bytes.writeUInt16BE(queue, 18);
  return bytes;
}

function attribute(type: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(aligned(4 + value.length));
  bytes.writeUInt16LE(4 + value.length, 0);
  bytes.writeUInt16LE(type, 2);
  value.copy(bytes, 4);
  return bytes;
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

function aligned(length: number): number {
  return (length + 3) & ~3;
}

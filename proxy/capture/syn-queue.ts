import { closeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type TcpFlow, flowOfPacket } from './flow';
import {
  AF,
  openSocket,
  replaceDescriptor,
  setOption,
  SOCK,
  SOL_SOCKET,
  systemError,
} from './libc';
import { bindMessage, readMessages, verdictMessage } from './netlink';
import { MARKS, QUEUE_NUMBER } from './rules';
import { adopt } from './sockets';

const NETLINK_NETFILTER = 12;
const SOL_NETLINK = 270;
const NETLINK_NO_ENOBUFS = 5;
const SO_RCVBUF = 8;

/** What becomes of a held SYN. The rules answer the two that are passed on with a mark. */
export type SynVerdict = 'release' | 'drop' | 'refused' | 'unreachable';

/** Has the kernel hand over each queued SYN, which then waits for its verdict. */
export function openSynQueue(judge: (flow: TcpFlow) => Promise<SynVerdict>): Promise<void> {
  return new Promise((resolve, reject) => {
    const netlink = openNetlink();
    const answer = (id: number, verdict: SynVerdict): void => {
      const mark = verdict === 'refused' || verdict === 'unreachable' ? MARKS[verdict] : undefined;
      netlink.write(verdictMessage(QUEUE_NUMBER, id, verdict !== 'drop', mark));
    };
    netlink.on('data', (datagram: Buffer) => {
      for (const message of readMessages(datagram)) {
        if (message.type === 'packet') {
          const flow = flowOfPacket(message.outbound ? 'outbound' : 'inbound', message.payload);
          if (flow) void judge(flow).then((verdict) => answer(message.id, verdict));
          else answer(message.id, 'release');
        } else if (message.errno === 0) resolve();
        else reject(systemError('NFQUEUE', message.errno));
      }
    });
    netlink.write(bindMessage(QUEUE_NUMBER));
  });
}

/**
 * Node refuses to adopt a netlink socket, but reads and writes one well. So it adopts a Unix socket,
 * whose descriptor is then replaced. That keeps the queue on the event loop, with no thread.
 */
function openNetlink(): Socket {
  const fd = openSocket(AF.netlink, SOCK.raw, NETLINK_NETFILTER);
  // After an overflow the client sends its SYN again, so there is no need to hear of one.
  setOption(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, 1);
  setOption(fd, SOL_SOCKET, SO_RCVBUF, 4 * 1024 * 1024);
  const standIn = openSocket(AF.unix, SOCK.stream);
  const socket = adopt(standIn);
  replaceDescriptor(fd, standIn);
  closeSync(fd);
  return socket;
}

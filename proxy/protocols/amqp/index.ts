import type { Protocol } from '../protocol';
import { AmqpRelay } from './relay';

/** Version 0-9-1, and the same as older clients write it. AMQP 1.0 is another protocol. */
const HEADERS = ['AMQP\x00\x00\x09\x01', 'AMQP\x01\x01\x00\x09'];

export const amqp: Protocol = {
  name: 'amqp',
  carriesMark: false,
  recognise(speaker, bytes) {
    if (speaker === 'server') return 'no';
    const start = bytes.toString('latin1', 0, 8);
    if (HEADERS.includes(start)) return 'yes';
    return HEADERS.some((header) => header.startsWith(start)) ? 'need-more' : 'no';
  },
  relay: (link) => new AmqpRelay(link, 'AMQP').run(),
};

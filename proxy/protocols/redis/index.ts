import type { Protocol } from '../protocol';
import { RedisRelay } from './relay';

/**
 * A list of strings, as every client library sends. Of commands typed by hand, only those that
 * open a session are told from the many other protocols made of lines.
 */
const OPENING = /^(\*\d{1,10}\r\n\$|PING\r?\n|HELLO [23]\s|SELECT \d+\r?\n)/i;
const EXAMPLES = ['PING\r\n', 'HELLO 2 ', 'HELLO 3 ', 'SELECT '];
const PART_OF_OPENING = /^(\*(\d{1,10}(\r\n?)?)?|SELECT \d{1,10}\r?)$/i;

export const redis: Protocol = {
  carriesMark: false,
  recognise(speaker, bytes) {
    const start = bytes.toString('latin1', 0, 32).toUpperCase();
    if (speaker === 'server') return 'no';
    if (OPENING.test(start)) return 'yes';
    const partial = PART_OF_OPENING.test(start) || EXAMPLES.some((text) => text.startsWith(start));
    return partial ? 'need-more' : 'no';
  },
  relay: (link) => new RedisRelay(link, 'Redis').run(),
};

import { METHODS } from 'node:http';
import type { Protocol } from '../protocol';
import { HttpRelay } from './relay';

/** HTTP/1.0 and 1.1. The original bytes are relayed, and a parser only watches them go by. */
export const http: Protocol = {
  carriesMark: true,

  recognise(speaker, bytes) {
    if (speaker === 'server') return 'no';
    // RFC 9112 §2.2: empty lines may precede a request.
    const text = bytes.toString('latin1').replace(/^[\r\n]+/, '');
    // Only the version tells `GET /a HTTP/1.1` from Redis's inline `GET /a`.
    if (/^[A-Z_-]+ +[^ \r\n]+ +HTTP\/1\./.test(text)) return 'yes';
    const possible = METHODS.some((it) => it.startsWith(text) || text.startsWith(`${it} `));
    return possible && !text.includes('\n') ? 'need-more' : 'no';
  },

  relay: (link) => new HttpRelay(link).start(),
};

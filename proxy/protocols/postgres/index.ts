import type { Protocol } from '../protocol';
import { PostgresRelay } from './relay';
import { OPENING_LENGTH, openingOf } from './startup';

export const postgres: Protocol = {
  carriesMark: false,
  recognise(speaker, bytes) {
    // The first message starts with its length, which fits in two bytes of the four.
    if (speaker === 'server' || bytes.subarray(0, 2).some(Boolean)) return 'no';
    if (bytes.length < OPENING_LENGTH) return 'need-more';
    return openingOf(bytes) ? 'yes' : 'no';
  },
  relay: (link) => new PostgresRelay(link, 'PostgreSQL').run(),
};

import type { Protocol } from '../protocol';
import { isOpening } from './messages';
import { MongoRelay } from './relay';

export const mongodb: Protocol = {
  name: 'mongodb',
  carriesMark: false,
  recognise: (speaker, bytes) => (speaker === 'client' ? isOpening(bytes) : 'no'),
  relay: (link) => new MongoRelay(link, 'MongoDB').run(),
};

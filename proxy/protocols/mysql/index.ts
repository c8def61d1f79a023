import type { Protocol } from '../protocol';
import { isGreeting } from './handshake';
import { MysqlRelay } from './relay';

export const mysql: Protocol = {
  name: 'mysql',
  carriesMark: false,
  recognise: (speaker, bytes) => (speaker === 'server' ? isGreeting(bytes) : 'no'),
  relay: (link) => new MysqlRelay(link, 'MySQL').run(),
};

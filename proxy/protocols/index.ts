import { amqp } from './amqp';
import { http } from './http';
import { http2 } from './http2';
import { mongodb } from './mongodb';
import { mysql } from './mysql';
import { postgres } from './postgres';
import type { Protocol } from './protocol';
import { redis } from './redis';
import { smtp } from './smtp';

/** The first to recognise a connection relays it. */
export const PROTOCOL_REGISTRY: readonly Protocol[] = [
  // One line a protocol.
  amqp,
  http,
  http2,
  mongodb,
  mysql,
  postgres,
  redis,
  smtp,
];

import { amqp } from './amqp';
import { grpc } from './grpc';
import { http } from './http';
import { mongodb } from './mongodb';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { redis } from './redis';
import { smtp } from './smtp';
import { tcp } from './tcp';
import type { ProtocolTraits } from './traits';

/** Every protocol, in the order that people see them listed. */
export const PROTOCOL_TRAITS = [http, grpc, smtp, redis, postgres, mysql, mongodb, amqp, tcp];

type Registered = (typeof PROTOCOL_TRAITS)[number];

/** The protocols that a sidecar understands, and so can fault call by call. */
export const PROTOCOLS = PROTOCOL_TRAITS.filter(({ unread }) => !unread).map(({ name }) => name);

const BY_NAME = new Map(PROTOCOL_TRAITS.map((traits) => [traits.name, traits]));

/** `POST /graphql` for `POST /graphql query Stock`. */
export function withoutApiName(protocol: Registered['name'], operation: string): string {
  const apiName = traitsOf(protocol).operations?.apiName;
  return apiName ? operation.replace(apiName, '') : operation;
}

export const traitsOf = (protocol: Registered['name']): ProtocolTraits =>
  BY_NAME.get(protocol) as Registered;

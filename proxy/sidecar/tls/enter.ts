import { isStorePort } from '../../../wire/store-ports';
import type { OpenedTls } from '../../protocols/protocol';
import type { Channel } from '../../transport/channel';
import {
  type ClientHello,
  isWholeRecord,
  parseHello,
  takeFirstRecord,
} from '../../transport/client-hello';
import type { Direction, Peer } from '../../transport/route';
import type { TlsRefusal, Transport } from '../../transport/transport';
import { openTls } from './opening';
import { REFUSAL_REASONS } from './reasons';
import type { TlsRoutes } from './routes';

/** A connection on which TLS is about to begin. */
export interface TlsConnection {
  direction: Direction;
  peer: Peer;
  /** An execution is under way, and the peer is no service. */
  isFromTest(): boolean;
  isInStack(): boolean;
  nameHost(host?: string): void;
  read(inside: Transport, tls: OpenedTls): void;
  leaveUnread(transport: Transport, reason?: string): void;
  /** As a blind spot. */
  list(reason: string): void;
  cut(): void;
  fail(error: unknown): void;
}

/** Opens a connection's TLS or passes it through. `midway`: the ends have already spoken in the clear. */
export async function enterTls(
  plain: Transport,
  connection: TlsConnection,
  routes: TlsRoutes,
  midway: boolean,
): Promise<void> {
  const likenesses = await routes.likenesses();
  if (!likenesses) return connection.leaveUnread(plain);
  const record = await takeFirstRecord(plain.client);
  const hello = parseHello(record);
  connection.nameHost(hello.host);
  const route = routeName(connection, hello);

  const giveUp = (): void => {
    const refusal = routes.refusalOn(route);
    if (refusal) connection.list(REFUSAL_REASONS[refusal]);
    connection.cut();
  };
  const refuse = (refusal: TlsRefusal): void => {
    routes.refuse(route, refusal);
    giveUp();
  };

  const known = routes.refusalOn(route);
  if (known || !isWholeRecord(record) || !isWorthOpening(connection, hello)) {
    plain.upstream.write(record);
    return connection.leaveUnread(plain, known && REFUSAL_REASONS[known]);
  }
  const failed = connection.fail;
  const opening = await openTls({ plain, record, hello, route, routes, likenesses, failed });
  if (opening.type === 'client-lost') return giveUp();
  if (opening.type === 'opened') {
    const dialInClear = connection.isInStack() ? plain.redial : undefined;
    return connection.read(opening.transport, { refuse, dialInClear });
  }
  // What was said in the clear cannot be said again on another connection.
  if (midway) return opening.refused ? refuse('handshake') : giveUp();
  if (opening.refused) routes.passUnharmed(route, 'handshake');
  const upstream = await greetAgain(plain, record);
  if (upstream) connection.leaveUnread({ ...plain, upstream }, REFUSAL_REASONS.handshake);
  else connection.cut();
}

/** Sends the client's own hello on a new connection. Null unless the server answers that. */
async function greetAgain({ client, redial }: Transport, hello: Buffer): Promise<Channel | null> {
  const upstream = await redial().catch(() => null);
  if (!upstream || client.destroyed || client.readableEnded) return null;
  const abandon = (): void => upstream.reset();
  client.once('end', abandon).once('close', abandon);
  upstream.write(hello);
  const answer = await takeFirstRecord(upstream);
  client.off('end', abandon).off('close', abandon).write(answer);
  return answer.length > 0 ? upstream : null;
}

/** An outside host's address may change, but the name that it is called by does not. */
function routeName({ direction, peer }: TlsConnection, { host }: ClientHello): string {
  const address = direction === 'outbound' && host ? '' : peer.address;
  return [direction, peer.service ?? address, host, peer.port].join(' ');
}

/**
 * TLS on its way into a service is opened only for the mark, which no store's protocol carries. What
 * the caller's sidecar has passed through must pass here too.
 */
function isWorthOpening(connection: TlsConnection, hello: ClientHello): boolean {
  if (connection.direction === 'outbound') return true;
  return !isStorePort(connection.peer.port) && (hello.fromSidecar || connection.isFromTest());
}

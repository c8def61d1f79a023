// The server's handshake comes first, since the client's must mirror it:
//
//   client ─ hello ─▶ │ ─ hello with the same name and protocols ─▶ server
//                     │ ◀─ certificate, version, protocol, any wish for a client certificate
//          ◀─ a likeness of that certificate, and the same choices
import { isIP } from 'node:net';
import { codeOf } from '../../../wire/errors';
import type { Channel } from '../../transport/channel';
import type { ClientHello } from '../../transport/client-hello';
import { acceptTls, connectTls, type TlsChannel } from '../../transport/tls-channel';
import type { Transport } from '../../transport/transport';
import type { Likenesses } from './likenesses';
import type { TlsRoutes } from './routes';

/** A client that pins hangs up at once. One that stays silent for longer has only opened a spare. */
const VERDICT_MS = 3000;

export interface TlsAttempt {
  plain: Transport;
  /** The client's first record, which has been taken from its channel. */
  record: Buffer;
  hello: ClientHello;
  route: string;
  routes: TlsRoutes;
  likenesses: Likenesses;
  failed(error: unknown): void;
}

export type TlsOpening =
  | { type: 'opened'; transport: Transport }
  /** The client has had no answer yet. Unless the server `refused` in TLS's terms, it may be down. */
  | { type: 'server-lost'; refused: boolean }
  | { type: 'client-lost' };

export async function openTls(attempt: TlsAttempt): Promise<TlsOpening> {
  const { plain } = attempt;
  const abandon = (): void => plain.upstream.reset();
  plain.client.once('end', abandon).once('close', abandon);
  let upstream: TlsChannel;
  try {
    upstream = await greetServer(attempt, plain.upstream);
  } catch (error) {
    return { type: 'server-lost', refused: /^ERR_SSL_|^EPROTO$/.test(codeOf(error) ?? '') };
  } finally {
    plain.client.off('end', abandon).off('close', abandon);
  }

  const client = await answerClient(attempt, upstream);
  if (!client) return { type: 'client-lost' };
  const { fingerprint256 } = upstream.getPeerCertificate() ?? {};
  const redial = async (): Promise<Channel> => {
    const second = await greetServer(attempt, await plain.redial());
    if (second.getPeerCertificate().fingerprint256 === fingerprint256) return second;
    second.reset();
    throw new Error('The client has not accepted this server.');
  };
  return { type: 'opened', transport: { client, upstream, port: plain.port, redial } };
}

function greetServer(
  { hello, likenesses, failed }: TlsAttempt,
  channel: Channel,
): Promise<TlsChannel> {
  const options = {
    secureContext: likenesses.verifier(hello.newestVersion),
    servername: hello.host && !isIP(hello.host) ? hello.host : undefined,
    ALPNProtocols: hello.protocols,
  };
  return connectTls(channel, options, failed);
}

async function answerClient(attempt: TlsAttempt, server: TlsChannel): Promise<TlsChannel | null> {
  const { plain, record, hello, route, routes, likenesses, failed } = attempt;
  if (server.destroyed || plain.client.destroyed || plain.client.readableEnded) return null;
  const { context, trusted } = likenesses.of(server);
  const hungUp = (): void => {
    // The caller's sidecar hangs up for its own client, and learns for itself.
    if (!hello.fromSidecar) routes.hungUp(route, trusted ? 'distrust' : 'unverified-server');
  };
  const options = {
    secureContext: context,
    ALPNProtocols: server.alpnProtocol ? [server.alpnProtocol] : undefined,
    // A client learns a server's signature algorithms only from its request for a certificate.
    requestCert: server.getSharedSigalgs().length > 0,
    rejectUnauthorized: false,
  };
  const client = await acceptTls(plain.client, record, options, failed).catch(() => null);
  if (!client) {
    hungUp();
    return null;
  }
  if (client.getPeerCertificate()?.raw) {
    routes.refuse(route, 'client-certificate');
    return null;
  }
  awaitVerdict(client, server, (accepted) => (accepted ? routes.worked(route) : hungUp()));
  return client;
}

/** Many clients judge a certificate only after the handshake. Says nothing when there is no telling. */
function awaitVerdict(
  client: TlsChannel,
  server: TlsChannel,
  tell: (accepted: boolean) => void,
): void {
  const conclude = (hungUp: boolean): void => {
    clearTimeout(limit);
    client.off('end', left).off('error', left).off('close', left);
    if (client.bytesRead > 0) tell(true);
    else if (hungUp && !server.destroyed && !server.readableEnded) tell(false);
  };
  const left = (): void => conclude(true);
  const limit = setTimeout(() => conclude(false), VERDICT_MS).unref();
  if (client.destroyed) return left();
  client.on('end', left).on('error', left).on('close', left);
}

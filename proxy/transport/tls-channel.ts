import type { Socket } from 'node:net';
import { connect, type ConnectionOptions, TLSSocket, type TLSSocketOptions } from 'node:tls';
import type { Channel } from './channel';
import { SIDECAR_GROUPS } from './client-hello';
import { channelOf } from './socket-channel';

export type TlsChannel = Channel & TLSSocket;

type Failed = (error: unknown) => void;

/** The options that make a context's ClientHello a sidecar's. */
export const AS_SIDECAR = { ecdhCurve: SIDECAR_GROUPS };

/** Shakes hands as a client, whatever the server's certificate. The result's `authorized` judges it. */
export async function connectTls(
  beneath: Channel,
  options: ConnectionOptions,
  failed: Failed,
): Promise<TlsChannel> {
  await flushed(beneath);
  const socket = connect({
    ...options,
    socket: beneath,
    rejectUnauthorized: false,
    // The real client checks the names, in the likeness that it is shown.
    checkServerIdentity: () => undefined,
  });
  return established(socket, beneath, 'secureConnect', failed);
}

/** Shakes hands as a server. `hello` is what has been taken from the channel so far. */
export function acceptTls(
  beneath: Channel,
  hello: Buffer,
  options: TLSSocketOptions,
  failed: Failed,
): Promise<TlsChannel> {
  beneath.unshift(hello);
  const socket = new TLSSocket(beneath as Channel & Socket, { ...options, isServer: true });
  // Only a `tls.Server` clears this, and HTTP/2 would wait for that for ever.
  Object.assign(socket, { secureConnecting: false });
  // Nor does anything else pass on the errors that follow the handshake.
  socket.on('_tlsError', (error: Error) => socket.destroy(error));
  return established(socket, beneath, 'secure', failed);
}

/** What is still queued in the clear must go out before TLS takes the socket over. */
function flushed(channel: Channel): Promise<void> {
  return new Promise((resolve, reject) =>
    channel.write('', (error) => (error ? reject(error) : resolve())),
  );
}

function established(
  socket: TLSSocket,
  beneath: Channel,
  event: string,
  failed: Failed,
): Promise<TlsChannel> {
  const channel = channelOf(socket, failed) as TlsChannel;
  channel.reset = () => {
    beneath.reset();
    socket.destroy();
  };
  channel.on('error', (error) => socket.destroy(error)).pause();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      socket.destroy();
      reject(socket.errored ?? new Error('The peer left during the handshake.'));
    };
    socket.once('end', giveUp).once('close', giveUp);
    socket.once(event, () => resolve(channel.off('end', giveUp).off('close', giveUp)));
  });
}

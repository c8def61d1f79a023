import type { Socket } from 'node:net';
import type { Channel } from './channel';

export function resetSocket(socket: Socket): void {
  if (socket.destroyed) return;
  // libuv refuses to reset a socket whose shutdown is under way, and then never closes it.
  if (socket.writableEnded && !socket.writableFinished) socket.destroy();
  else socket.resetAndDestroy();
}

/**
 * Makes a channel of the socket itself, since a wrapper would cost a step for every chunk. A relay's
 * work runs in its channels' listeners, so catching what they throw keeps one connection's trouble
 * from ending the process.
 */
export function channelOf(socket: Socket, failed: (error: unknown) => void): Channel {
  const emit = socket.emit.bind(socket);
  socket.emit = (event: string, ...values: unknown[]): boolean => {
    try {
      return emit(event, ...values);
    } catch (error) {
      failed(error);
      return true;
    }
  };
  socket.allowHalfOpen = true;
  socket.setNoDelay(true).on('error', () => {});
  return Object.assign(socket, { reset: () => resetSocket(socket) });
}

import type { Socket } from 'node:net';

/** Ends a connection with a TCP reset. */
export function cut(socket: Socket): void {
  if (socket.destroyed) return;
  // libuv refuses to reset a socket whose shutdown is under way, and then never closes it.
  if (socket.writableEnded && !socket.writableFinished) socket.destroy();
  else socket.resetAndDestroy();
}

/** Whether a closed socket was cut, as opposed to ended by both of its ends. */
export function wasCut(socket: Socket): boolean {
  return socket.errored !== null || !socket.readableEnded;
}

/** When either socket is cut, cuts the other. */
export function shareFate(a: Socket, b: Socket): void {
  const follow = (leader: Socket, follower: Socket): void => {
    const closed = (): void => {
      if (wasCut(leader)) cut(follower);
    };
    if (leader.destroyed) closed();
    else leader.once('close', closed);
  };
  follow(a, b);
  follow(b, a);
}

/** Joins two sockets unread, keeping back-pressure, half-closes and resets. */
export function splice(a: Socket, b: Socket): void {
  a.pipe(b);
  b.pipe(a);
  shareFate(a, b);
}

/**
 * Readies a socket for a relay. A relay's work runs in its sockets' listeners, so catching what
 * they throw keeps one connection's trouble from ending the process.
 */
export function prepare(socket: Socket, failed: (error: unknown) => void): Socket {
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
  // Relays learn of errors from 'close'.
  return socket.setNoDelay(true).on('error', () => {});
}

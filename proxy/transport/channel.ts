import type { Duplex } from 'node:stream';

/**
 * One end of a connection, as a relay reads and writes it, whatever carries the bytes. It stays open
 * when its peer half-closes, and tells of an error only by closing.
 */
export interface Channel extends Duplex {
  /** Ends the connection with a TCP reset. */
  reset(): void;
  /** Closes once what has been written has gone out. */
  destroySoon(): void;
}

/** Whether a closed channel was cut, as opposed to ended by both of its ends. */
export function wasCut(channel: Channel): boolean {
  return channel.errored !== null || !channel.readableEnded;
}

/** Drops whatever else arrives on a channel, before any relay sees it. Its end still shows. */
export function deafen(channel: Channel): void {
  const push = channel.push.bind(channel);
  channel.push = (chunk: Buffer | null) => chunk !== null || push(null);
}

/** When either channel is cut, cuts the other. */
export function shareFate(a: Channel, b: Channel): void {
  const follow = (leader: Channel, follower: Channel): void => {
    const closed = (): void => {
      if (wasCut(leader)) follower.reset();
    };
    if (leader.destroyed) closed();
    else leader.once('close', closed);
  };
  follow(a, b);
  follow(b, a);
}

/** Joins two channels unread, keeping back-pressure, half-closes and resets. */
export function splice(a: Channel, b: Channel): void {
  a.pipe(b);
  b.pipe(a);
  shareFate(a, b);
}

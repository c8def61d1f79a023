import type { Channel } from '../../transport/channel';

type Written = (error?: Error | null) => void;

/**
 * A server may refuse an upload at its head and close (RFC 9112 §9.6). The next write then fails, and
 * Node would destroy the socket with the reply still unread. This lets it read once more first.
 */
export function readBeforeFailing(upstream: Channel): void {
  let failure: Error | undefined;
  const deferring =
    (written: Written): Written =>
    (error) => {
      if (!error) return written();
      failure = error;
      // Sockets are read between the two.
      setImmediate(() => setImmediate(() => written(error)));
    };
  const write = upstream._write.bind(upstream);
  const writev = upstream._writev?.bind(upstream);
  const push = upstream.push.bind(upstream);
  upstream._write = (chunk, encoding, written) => write(chunk, encoding, deferring(written));
  if (writev) upstream._writev = (chunks, written) => writev(chunks, deferring(written));
  // The write has used up the reset, so reading now finds what looks like an orderly end.
  upstream.push = (chunk, encoding) => !(chunk === null && failure) && push(chunk, encoding);
}

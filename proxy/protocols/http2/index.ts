import { splice } from '../../transport/channel';
import type { Link, Protocol } from '../protocol';
import { Http2Relay } from './relay';

const CLIENT_PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
/** RFC 9113 §3.4: a server opens with SETTINGS on stream 0. Its length, the third byte, varies. */
const SERVER_PREFACE = Buffer.of(0, 0, 0, 4, 0, 0, 0, 0, 0);

/** HTTP/2 without TLS, and gRPC on top of it. */
export const http2: Protocol = {
  carriesMark: true,

  recognise(speaker, bytes) {
    const preface = speaker === 'client' ? CLIENT_PREFACE : SERVER_PREFACE;
    const fits = (byte: number, at: number): boolean =>
      speaker === 'server' && at === 2 ? byte % 6 === 0 : byte === preface[at];
    if (!bytes.subarray(0, preface.length).every(fits)) return 'no';
    return bytes.length < preface.length ? 'need-more' : 'yes';
  },

  relay: awaitClientPreface,
};

/** A server that spoke first says nothing about its client, which may be a port check or speak TLS. */
function awaitClientPreface(link: Link): void {
  const { client, upstream, tap } = link;
  let opening = Buffer.alloc(0);
  const stopListening = (): void => {
    client.pause().off('data', hear).off('end', giveUp).off('close', giveUp);
    upstream.off('close', giveUp);
  };
  const giveUp = (): void => {
    stopListening();
    upstream.write(opening);
    splice(client, upstream);
  };
  const hear = (chunk: Buffer): void => {
    opening = Buffer.concat([opening, chunk]);
    const verdict = http2.recognise('client', opening);
    if (verdict === 'need-more') return;
    if (verdict === 'no') {
      tap.passThrough('malformed HTTP/2');
      return giveUp();
    }
    stopListening();
    client.unshift(opening);
    new Http2Relay(link).start();
  };
  upstream.on('close', giveUp);
  client.on('data', hear).on('end', giveUp).on('close', giveUp).resume();
}

import { GATHER_LIMIT } from '../../../wire/call';
import { WholeBody } from '../../recording/whole-body';
import type { Channel } from '../../transport/channel';
import { HttpReplyCapture } from './capture';
import { type HttpExchange, isInterim } from './exchange';
import { HttpHead } from './head';
import { MessageReader } from './reader';

export interface WholeReply {
  capture: HttpReplyCapture;
  /** As it was on the wire. */
  bytes: Buffer;
  keepAlive: boolean;
}

/**
 * Sends a request, waits for the end of its reply, and closes the connection. Resolves to null if
 * there is no reply that could be passed on whole.
 */
export function askOnce(
  socket: Channel,
  request: Buffer,
  exchange: HttpExchange,
): Promise<WholeReply | null> {
  return new Promise((resolve) => {
    let parts: Buffer[] = [];
    let reply: Omit<WholeReply, 'bytes'> | undefined;
    const done = (whole: WholeReply | null = null): void => {
      reader.detach();
      socket.destroy();
      resolve(whole);
    };
    const reader: MessageReader = new MessageReader(socket, 'reply', {
      isBodiless: (status) => exchange.hasNoBodyAt(status),
      head(bytes) {
        const { status, keepAlive } = reader.framing;
        const head = new HttpHead(bytes);
        const whole = exchange.call?.keepsWholeReply ? new WholeBody() : undefined;
        reply = { capture: new HttpReplyCapture(head, status, exchange.api, whole), keepAlive };
        parts = [bytes];
        if (head.opensEventStream) done();
      },
      payload: (chunk, from, to) => reply?.capture.add(chunk, from, to),
      body(bytes) {
        if (reply && reply.capture.size <= GATHER_LIMIT) parts.push(bytes);
      },
      caughtUp() {},
      end() {
        if (!reply || isInterim(reader.framing.status)) return;
        reply.capture.complete = true;
        done(reply.capture.streamed ? null : { ...reply, bytes: Buffer.concat(parts) });
      },
      closed: () => done(),
      malformed: () => done(),
    });
    socket.write(request);
    reader.start();
  });
}

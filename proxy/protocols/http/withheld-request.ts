import { CAPTURE_LIMIT, GATHER_LIMIT } from '../../../wire/call';
import type { CallHead, OpenCall } from '../../recording/tap';
import type { Channel } from '../../transport/channel';
import { answerWith } from './answer';
import { nameAfterApi } from './apis';
import { type MessageCapture, NO_BODY } from './capture';
import { type HttpExchange, isInterim } from './exchange';
import { HttpHead } from './head';
import { MessageReader } from './reader';
import type { HttpRelay } from './relay';

const CONTINUE = Buffer.from('HTTP/1.1 100 Continue\r\n\r\n');
/** Enough to fill a capture, even where chunk framing takes half of the bytes. */
const ENOUGH_TO_RECOGNISE = 2 * CAPTURE_LIMIT;

/** A request that cannot be forwarded as it arrives. Nothing after it is read until it has gone. */
export class WithheldRequest {
  private body: Buffer = Buffer.alloc(0);

  constructor(
    private readonly relay: HttpRelay,
    private readonly exchange: HttpExchange,
    private readonly request: MessageCapture,
  ) {
    relay.requests.stop();
  }

  /** Waits for a body that may say which call this is, then begins it. */
  async nameAndBegin(head: CallHead): Promise<void> {
    const { relay, exchange, request } = this;
    await this.gather(ENOUGH_TO_RECOGNISE);
    if (relay.over) return;
    exchange.api = nameAfterApi(head, request.head.get, request.truncated ? NO_BODY : request.body);
    await this.begin(head, relay.link.tap.admit(head));
  }

  /** Begins the call once it is admitted and the tap has all that it needs, then delivers it. */
  async begin(head: CallHead, admission: Promise<void> | null): Promise<void> {
    const { tap } = this.relay.link;
    if (admission) await this.relay.keepUpstreamDuring(admission);
    if (tap.needsBody(head)) await this.gather(ENOUGH_TO_RECOGNISE);
    if (this.relay.over) return;
    this.exchange.call = tap.begin(head, this.request);
    await this.deliver();
  }

  /** Delivers the request as often as its call's interference says. */
  async deliver(): Promise<void> {
    const { relay, exchange, request } = this;
    const { call } = exchange;
    const interference = call?.interference;
    const deliveries = interference?.deliveries ?? 1;
    if (deliveries !== 1) {
      await this.gather(deliveries === 0 ? ENOUGH_TO_RECOGNISE : GATHER_LIMIT);
      await relay.allAnswered();
    }
    if (relay.over) return;
    if (call && interference?.deliveries === 0) {
      exchange.dropRequest = true;
      relay.replies.stop();
      return answerWith(interference.answer, { relay, exchange, call, real: null });
    }
    const bytes = Buffer.concat([request.head.withMark(call?.mark), this.body]);
    if (call && deliveries === 2 && request.complete) await this.deliverTwice(call, bytes);
    else relay.forward(exchange, bytes);
    relay.requests.proceed();
  }

  private async gather(limit: number): Promise<void> {
    const { relay, exchange, request } = this;
    if (request.complete) return;
    // RFC 9110 §10.1.1: the caller sends no body until it is told to, and the dependency cannot.
    if (!exchange.continued && request.head.get('expect')?.toLowerCase() === '100-continue') {
      await relay.allAnswered();
      exchange.continued = true;
      relay.toClient.write(CONTINUE);
    }
    const gathered = await relay.requests.gather(limit);
    this.body = Buffer.concat([this.body, gathered.bytes]);
    request.complete = gathered.complete;
  }

  /** The first delivery uses up the connection: a server with one thread serves no other before. */
  private async deliverTwice(call: OpenCall, bytes: Buffer): Promise<void> {
    const { relay, exchange } = this;
    const together = call.interference?.together;
    const redial = (): Promise<Channel | null> => relay.link.redial().catch(() => null);
    relay.replies.detach();
    relay.toUpstream.flush();
    let second = together ? await redial() : null;
    const answered = deliverAndDiscard(relay.toUpstream.socket, bytes, exchange);
    if (!together) second = await answered.then(() => (relay.over ? null : redial()));
    if (second && !relay.over) {
      second.write(bytes);
      call.fired();
    }
    await answered;
    if (second && !relay.over) return relay.attach(second, exchange);
    second?.destroy();
    relay.abort('reset');
  }
}

/** Sends a request, waits for the end of its reply, and closes the connection. */
function deliverAndDiscard(
  socket: Channel,
  request: Buffer,
  exchange: HttpExchange,
): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      reader.detach();
      socket.destroy();
      resolve();
    };
    const ignore = (): void => {};
    const reader: MessageReader = new MessageReader(socket, 'reply', {
      isBodiless: (status) => exchange.hasNoBodyAt(status),
      head: (bytes) => (new HttpHead(bytes).opensEventStream ? done() : undefined),
      payload: ignore,
      body: ignore,
      caughtUp: ignore,
      end: () => (isInterim(reader.framing.status) ? undefined : done()),
      closed: done,
      malformed: done,
    });
    socket.write(request);
    reader.start();
  });
}

import { CAPTURE_LIMIT, GATHER_LIMIT } from '../../../wire/call';
import type { Interference } from '../../../wire/faults/definition';
import type { TestRequest } from '../../../wire/test-exchange';
import type { CallHead, OpenCall } from '../../recording/tap';
import { turnOf } from '../order';
import { answerWith } from './answer';
import { nameAfterApi } from './apis';
import { type MessageCapture, NO_BODY } from './capture';
import type { HttpExchange } from './exchange';
import { HttpHead } from './head';
import { Redelivery } from './redelivery';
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
    const needsWhole = deliveries === 2 || interference?.acknowledges;
    if (needsWhole || deliveries === 0) {
      await this.gather(deliveries === 0 ? ENOUGH_TO_RECOGNISE : GATHER_LIMIT);
      await relay.allAnswered();
    }
    if (relay.over) return;
    if (call && interference?.deliveries === 0) {
      exchange.dropRequest = true;
      relay.replies.stop();
      return answerWith(interference.answer, { relay, exchange, call, real: null });
    }
    if (call && interference && needsWhole && request.complete) {
      await this.redeliver(call, interference);
    } else {
      if (call && interference?.waits) await this.awaitTurn(call);
      if (!relay.over) relay.forward(exchange, this.bytesFor(call));
    }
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

  private async awaitTurn(call: OpenCall): Promise<void> {
    this.exchange.held = true;
    await this.relay.keepUpstreamDuring(turnOf(call));
    this.exchange.held = false;
  }

  private redeliver(call: OpenCall, { deliveries, together, waits }: Interference): Promise<void> {
    const redelivery = new Redelivery(this.relay, this.exchange, call, (own) => this.bytesFor(own));
    if (together) return redelivery.asPair();
    return waits ? redelivery.late(deliveries === 2) : redelivery.twice();
  }

  private bytesFor(call: OpenCall | null): Buffer {
    const { head, body } = call?.other ? written(call.other) : { ...this.request, body: this.body };
    return Buffer.concat([head.withMark(call?.mark), body]);
  }
}

function written({ method, target, headers, body }: TestRequest): { head: HttpHead; body: Buffer } {
  const content = Buffer.from(body, 'base64');
  const fields = [...headers, ['Content-Length', content.length]].map((field) => field.join(': '));
  const lines = [`${method} ${target} HTTP/1.1`, ...fields, '', ''];
  return { head: new HttpHead(Buffer.from(lines.join('\r\n'), 'latin1')), body: content };
}

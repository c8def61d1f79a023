import type { Ending } from '../../../wire/call';
import { now } from '../../recording/clock';
import { WholeBody } from '../../recording/whole-body';
import { type Channel, wasCut } from '../../transport/channel';
import { relayOpaque } from '../opaque';
import type { Link } from '../protocol';
import { bodyMayNameCall, nameAfterApi } from './apis';
import { HttpReplyCapture, MessageCapture, NO_BODY } from './capture';
import { readBeforeFailing } from './early-reply';
import { HttpExchange, isInterim } from './exchange';
import { describeRequest, HttpHead } from './head';
import { Outlet } from './outlet';
import { MessageReader } from './reader';
import { withoutUpgradeOffer } from './upgrade-offer';
import { withholdReply } from './withheld-reply';
import { WithheldRequest } from './withheld-request';

/** A caller that closes its end this soon after asking is only done with sending. */
const HALF_CLOSE_MS = 50;
/** After a wait this long, the server may close its idle connection just as the request goes out. */
const LONG_WAIT_MS = 750;

/** Relays one connection, pairing each reply with the oldest request that has none. */
export class HttpRelay {
  readonly requests: MessageReader;
  readonly toClient: Outlet;
  replies!: MessageReader;
  toUpstream!: Outlet;
  /** Nothing more is relayed as HTTP. */
  over = false;
  /** The exchange whose request is arriving, or arrived last. */
  private latest: HttpExchange | null = null;
  /** Forwarded, and not yet answered in full. */
  private readonly awaited: HttpExchange[] = [];
  private whenAnswered: (() => void) | null = null;
  private askedAt = 0;
  /** While a request waits to be admitted: what has become of the connection that it will take. */
  private idleUpstream: 'open' | 'closed' | null = null;

  constructor(readonly link: Link) {
    this.toClient = new Outlet(link.client, (on) => this.replies.throttle(on));
    this.requests = new MessageReader(link.client, 'request', {
      head: (bytes) => this.requestHead(bytes),
      payload: (chunk, from, to) => this.latest?.request?.add(chunk, from, to),
      body: (bytes) => {
        if (!this.latest?.dropRequest) this.toUpstream.send(bytes);
      },
      end: () => this.requestEnd(),
      caughtUp: () => this.toUpstream.flushSoon(),
      closed: (how, leftover) => {
        this.toUpstream.send(leftover);
        if (how === 'ended') this.toUpstream.end();
      },
      malformed: () => this.passThrough('malformed HTTP'),
    });
  }

  start(): void {
    const { client, upstream } = this.link;
    client.on('end', () => this.callerEnded());
    client.on('close', () => (wasCut(client) ? this.abort('abandoned') : this.hangUp('ended')));
    this.attach(upstream);
    this.requests.start();
  }

  /** Relays to this socket from now on. `sent` is a request that it has already been given. */
  attach(upstream: Channel, sent?: HttpExchange): void {
    if (sent) this.awaited.push(sent);
    readBeforeFailing(upstream);
    this.requests.throttle(false);
    this.toUpstream = new Outlet(upstream, (on) => this.requests.throttle(on));
    this.replies = new MessageReader(upstream, 'reply', {
      isBodiless: (status) => this.awaited[0]?.hasNoBodyAt(status) ?? false,
      head: (bytes) => this.replyHead(bytes),
      payload: (chunk, from, to) => this.awaited[0]?.reply?.add(chunk, from, to),
      body: (bytes) => {
        if (!this.awaited[0]?.dropReply) this.toClient.send(bytes);
      },
      end: () => this.replyEnd(),
      caughtUp: () => this.toClient.flushSoon(),
      closed: (how, leftover) => {
        if (this.idleUpstream) return void (this.idleUpstream = 'closed');
        this.toClient.send(leftover);
        // RFC 9112 §9.6: a reset could destroy the reply before a caller that is still sending reads it.
        if (how === 'cut' && this.latest?.answeredEarly) return this.hangUp('ended');
        if (how === 'cut') return this.abort('reset');
        this.finishAll('reset');
        this.toClient.end();
      },
      malformed: () => this.passThrough('malformed HTTP'),
    });
    this.replies.start();
  }

  forward(exchange: HttpExchange, bytes: Buffer): void {
    // The dependency may have closed its end while this request was on its way.
    if (this.link.client.writableEnded) exchange.finish('reset');
    else this.awaited.push(exchange);
    this.toUpstream.send(bytes);
  }

  /** A made-up answer must not overtake the replies to requests pipelined before it. */
  async allAnswered(): Promise<void> {
    if (this.awaited.length === 0) return;
    await new Promise<void>((resolve) => (this.whenAnswered = resolve));
    this.whenAnswered = null;
  }

  /**
   * A server closes a connection that is idle for long, as gunicorn does after two seconds. The
   * caller had asked in time, so it must not suffer for a wait that is Heckler's.
   */
  async keepUpstreamDuring(admission: Promise<void>): Promise<void> {
    if (this.awaited.length > 0) return admission;
    this.idleUpstream = 'open';
    const askedAt = now();
    const state = await admission.then(() => this.idleUpstream);
    this.idleUpstream = null;
    const isDoubtful = state === 'closed' || now() - askedAt >= LONG_WAIT_MS;
    if (!isDoubtful || this.over) return;
    this.replies.detach();
    this.toUpstream.socket.destroy();
    const upstream = await this.link.redial().catch(() => null);
    if (upstream && !this.over) return this.attach(upstream);
    upstream?.destroy();
    this.abort('reset');
  }

  /** One end was cut, so cut the other. */
  abort(ending: Ending): void {
    if (this.over) return;
    this.finishAll(ending);
    this.toUpstream.flush();
    this.toUpstream.socket.reset();
    this.hangUp('cut');
  }

  /** Closes both connections: the caller's with a reset, or in good order. */
  hangUp(how: 'cut' | 'ended'): void {
    if (this.over) return;
    this.toClient.flush();
    this.toUpstream.flush();
    this.leave('reset');
    this.toUpstream.socket.destroySoon();
    if (how === 'cut') this.link.client.reset();
    else this.link.client.end().resume();
  }

  private requestHead(received: Buffer): void {
    const { tap } = this.link;
    const { framing } = this.requests;
    // Between executions too, since a pooled connection outlives them.
    const bytes = (framing.upgrade && withoutUpgradeOffer(received)) || received;
    const exchange = (this.latest = new HttpExchange(
      framing,
      framing.upgrade && bytes === received,
    ));
    if (!tap.settings) return this.forward(exchange, bytes);

    const request = (exchange.request = new MessageCapture(new HttpHead(bytes)));
    const head = describeRequest(request.head, exchange.upgrade);
    const body = bodyMayNameCall(head.operation, request.head.get)
      ? this.requests.peek(Number(request.head.get('content-length')))
      : NO_BODY;
    if (!body) return this.guard(new WithheldRequest(this, exchange, request).nameAndBegin(head));
    exchange.api = nameAfterApi(head, request.head.get, body);
    const admission = tap.admit(head);
    if (admission || tap.needsBody(head)) {
      return this.guard(new WithheldRequest(this, exchange, request).begin(head, admission));
    }
    const call = (exchange.call = tap.begin(head, request));
    if (call?.interference) this.guard(new WithheldRequest(this, exchange, request).deliver());
    else this.forward(exchange, request.head.withMark(call?.mark));
  }

  private requestEnd(): void {
    const exchange = this.latest;
    if (exchange) exchange.asked = true;
    if (exchange?.request) {
      exchange.request.complete = true;
      this.askedAt = now();
    }
    // Only the reply can say whether what follows is still HTTP.
    if (exchange?.upgrade && this.awaited.includes(exchange)) this.requests.stop();
  }

  private replyHead(bytes: Buffer): void {
    const exchange = this.awaited[0];
    const { status } = this.replies.framing;
    if (status === 100 && exchange?.continued) return;
    const call = exchange?.call;
    if (!exchange || !call || isInterim(status)) return this.toClient.send(bytes);

    const whole = call.keepsWholeReply ? new WholeBody() : undefined;
    const reply = new HttpReplyCapture(new HttpHead(bytes), status, exchange.api, whole);
    exchange.reply = reply;
    if (call.interference?.deliveries === 1) {
      return this.guard(withholdReply(this, exchange, reply, call, call.interference.answer));
    }
    const pause = call.beforeReply();
    if (pause) return this.guard(this.passReplyAfter(pause, exchange, bytes));
    this.passReply(exchange, bytes);
  }

  private passReply(exchange: HttpExchange, head: Buffer): void {
    if (exchange.reply?.head.opensEventStream) exchange.finish('replied');
    this.toClient.send(head);
  }

  private async passReplyAfter(
    pause: Promise<void>,
    exchange: HttpExchange,
    head: Buffer,
  ): Promise<void> {
    const { replies } = this;
    replies.stop();
    await pause;
    if (this.over) return;
    this.passReply(exchange, head);
    replies.proceed();
  }

  private replyEnd(): void {
    const { status } = this.replies.framing;
    const exchange = isInterim(status) ? undefined : this.awaited.shift();
    if (!exchange) return;
    if (exchange.reply) exchange.reply.complete = true;
    exchange.answeredEarly = !exchange.asked;
    exchange.finish('replied');
    if (exchange.switchesAt(status)) return this.passThrough('HTTP upgrade');
    if (exchange.upgrade && exchange === this.latest) this.requests.proceed();
    if (this.awaited.length === 0) this.whenAnswered?.();
  }

  private callerEnded(): void {
    if (this.latest?.held || this.awaited[0]?.held) return this.abort('abandoned');
    if (now() - this.askedAt < HALF_CLOSE_MS) return;
    for (const exchange of this.awaited) exchange.givenUp = true;
  }

  private finishAll(ending: Ending): void {
    for (const exchange of this.awaited.splice(0)) exchange.finish(ending);
    this.latest?.finish(ending);
    this.whenAnswered?.();
  }

  private passThrough(reason: string): void {
    this.link.tap.passThrough(reason);
    const [requests, replies] = this.leave('unfinished');
    this.toUpstream.write(requests);
    this.toClient.write(replies);
    relayOpaque({ ...this.link, upstream: this.toUpstream.socket });
  }

  /** Stops reading HTTP, and returns the bytes that each direction still holds. */
  private leave(ending: Ending): [requests: Buffer, replies: Buffer] {
    this.over = true;
    this.finishAll(ending);
    return [this.requests.detach(), this.replies.detach()];
  }

  private guard(work: Promise<void>): void {
    work.catch(() => {
      this.link.tap.passThrough('relay failed');
      this.abort('reset');
    });
  }
}

import type { Socket } from 'node:net';
import { CAPTURE_LIMIT, type Ending } from '../../../wire/call';
import type { Interference } from '../../../wire/faults/definition';
import { now } from '../../clock';
import type { CallHead, Link, OpenCall } from '../../protocol';
import { cut, splice, wasCut } from '../../sockets';
import { HttpReplyCapture, MessageCapture } from './capture';
import { Exchange } from './exchange';
import { describeRequest, Head } from './head';
import { answerWith, deliverAndDiscard, type Stage, WITHHOLD_LIMIT } from './interference';
import { Outlet } from './outlet';
import { type Gathered, MessageReader } from './reader';

/** A caller that closes its end this soon after asking is only done with sending. */
const HALF_CLOSE_MS = 50;
const CONTINUE = Buffer.from('HTTP/1.1 100 Continue\r\n\r\n');
const NOTHING: Gathered = { bytes: Buffer.alloc(0), complete: false };

/** Relays one connection, pairing each reply with the oldest request that has none. */
export class HttpRelay {
  private readonly requests: MessageReader;
  private readonly toClient: Outlet;
  private replies!: MessageReader;
  private toUpstream!: Outlet;
  /** The exchange whose request is arriving, or arrived last. */
  private latest: Exchange | null = null;
  /** Forwarded, and not yet answered in full. */
  private readonly awaited: Exchange[] = [];
  private whenAnswered: (() => void) | null = null;
  private askedAt = 0;
  /** A reply's head that has been read but not sent. */
  private withheldHead: Buffer | null = null;
  private over = false;

  constructor(private readonly link: Link) {
    this.toClient = new Outlet(link.client, (on) => this.replies.throttle(on));
    this.requests = new MessageReader(link.client, 'request', {
      head: (bytes) => this.requestHead(bytes),
      payload: (chunk, from, to) => this.latest?.request?.add(chunk, from, to),
      body: (bytes) => {
        if (!this.latest?.dropRequest) this.toUpstream.send(bytes);
      },
      end: () => this.requestEnd(),
      caughtUp: () => this.toUpstream.flush(),
      closed: (how, leftover) => {
        this.toUpstream.send(leftover);
        if (how === 'ended') this.toUpstream.end();
      },
      malformed: () => this.passThrough('malformed HTTP'),
    });
    this.attach(link.upstream);
  }

  start(): void {
    const { client } = this.link;
    client.on('end', () => this.callerEnded());
    client.on('close', () => {
      if (wasCut(client)) this.abort('abandoned');
      else if (this.awaited.length === 0) setImmediate(() => this.hangUp('ended'));
    });
    this.replies.start();
    this.requests.start();
  }

  private attach(upstream: Socket): void {
    this.toUpstream = new Outlet(upstream, (on) => this.requests.throttle(on));
    this.replies = new MessageReader(upstream, 'reply', {
      isBodiless: (status) => {
        const exchange = this.awaited[0];
        return status < 200 || exchange?.method === 'HEAD' || exchange?.switchesAt(status) === true;
      },
      head: (bytes) => this.replyHead(bytes),
      payload: (chunk, from, to) => this.awaited[0]?.reply?.add(chunk, from, to),
      body: (bytes) => {
        if (!this.awaited[0]?.dropReply) this.toClient.send(bytes);
      },
      end: () => this.replyEnd(),
      caughtUp: () => this.toClient.flush(),
      closed: (how, leftover) => {
        this.toClient.send(leftover);
        if (how === 'cut') return this.abort('reset');
        this.finishAll('reset');
        this.toClient.end();
      },
      malformed: () => this.passThrough('malformed HTTP'),
    });
  }

  private requestHead(bytes: Buffer): void {
    const { tap } = this.link;
    const exchange = (this.latest = new Exchange(this.requests.framing));
    if (!tap.settings) return this.forward(exchange, bytes);

    const request = (exchange.request = new MessageCapture(new Head(bytes)));
    const head = describeRequest(request.head, exchange.upgrade);
    const admission = tap.admit(head);
    const waits = admission !== null || tap.needsBody(head);
    if (!waits) exchange.call = tap.begin(head, request);
    if (!waits && (exchange.call?.interference?.deliveries ?? 1) === 1) {
      return this.forward(exchange, request.head.withMark(exchange.call?.mark));
    }
    this.requests.stop();
    this.guard(this.withhold(exchange, request, waits ? { head, admission } : null));
  }

  /** The slow path, for a request that cannot be forwarded as it arrives. */
  private async withhold(
    exchange: Exchange,
    request: MessageCapture,
    unbegun: { head: CallHead; admission: Promise<void> | null } | null,
  ): Promise<void> {
    const { tap } = this.link;
    let body = NOTHING;
    const gather = async (limit: number): Promise<void> => {
      if (body.complete || this.over) return;
      if (!exchange.continued && request.head.get('expect')?.toLowerCase() === '100-continue') {
        await this.allAnswered();
        exchange.continued = true;
        this.stage().send(CONTINUE);
      }
      const more = await this.requests.gather(limit);
      body = { bytes: Buffer.concat([body.bytes, more.bytes]), complete: more.complete };
    };

    if (unbegun) {
      await unbegun.admission;
      // Chunk framing takes room too, so twice the limit on the wire fills the capture.
      if (tap.needsBody(unbegun.head)) await gather(2 * CAPTURE_LIMIT);
      if (this.over) return;
      exchange.call = tap.begin(unbegun.head, request);
    }
    const { call } = exchange;
    const interference = call?.interference?.deliveries === 1 ? null : call?.interference;
    if (interference) {
      await gather(interference.deliveries === 0 ? CAPTURE_LIMIT : WITHHOLD_LIMIT);
      await this.allAnswered();
    }
    if (this.over) return;
    if (call && interference?.deliveries === 0) {
      exchange.dropRequest = true;
      this.replies.stop();
      return answerWith(interference.answer, call, exchange, null, this.stage());
    }
    const bytes = Buffer.concat([request.head.withMark(call?.mark), body.bytes]);
    if (call && interference && body.complete) {
      await this.deliverTwice(exchange, call, bytes, interference);
    } else this.forward(exchange, bytes);
    this.requests.proceed();
  }

  /** The first delivery uses up the connection: a server with one thread serves no other till then. */
  private async deliverTwice(
    exchange: Exchange,
    call: OpenCall,
    request: Buffer,
    { together }: Interference,
  ): Promise<void> {
    const first = this.toUpstream.socket;
    const redial = (): Promise<Socket | null> => this.link.redial().catch(() => null);
    this.replies.detach();
    let second = together ? await redial() : null;
    const answered = deliverAndDiscard(first, request, exchange);
    if (!together) second = await answered.then(() => (this.over ? null : redial()));
    if (second && !this.over) {
      second.write(request);
      call.fired();
    }
    await answered;
    if (!second || this.over) {
      second?.destroy();
      return this.abort('reset');
    }
    this.attach(second);
    this.awaited.push(exchange);
    this.replies.start();
  }

  private forward(exchange: Exchange, bytes: Buffer): void {
    // The dependency may have closed while this request was on its way.
    if (this.link.client.writableEnded) exchange.finish('reset');
    else this.awaited.push(exchange);
    this.toUpstream.send(bytes);
  }

  private requestEnd(): void {
    const exchange = this.latest;
    if (exchange?.call) this.askedAt = now();
    // Only the reply can say whether what follows is still HTTP.
    if (exchange?.upgrade && this.awaited.includes(exchange)) this.requests.stop();
  }

  private replyHead(bytes: Buffer): void {
    const exchange = this.awaited[0];
    const { status, keepAlive } = this.replies.framing;
    if (status === 100 && exchange?.continued) return;
    const call = exchange?.call;
    if (!exchange || !call || isInterim(status)) return this.toClient.send(bytes);

    const reply = (exchange.reply = new HttpReplyCapture(new Head(bytes), status));
    if (call.interference?.deliveries !== 1) {
      if (reply.isEventStream) exchange.finish('replied');
      return this.toClient.send(bytes);
    }
    const { answer } = call.interference;
    this.withheldHead = bytes;
    const gathered = this.replies.gather(reply.isEventStream ? 0 : WITHHOLD_LIMIT);
    this.guard(
      gathered.then(({ bytes: body, complete }) => {
        this.withheldHead = null;
        if (this.over) return;
        answerWith(
          answer,
          call,
          exchange,
          { head: bytes, body, complete, keepAlive },
          this.stage(),
        );
      }),
    );
  }

  private replyEnd(): void {
    const { status } = this.replies.framing;
    const exchange = isInterim(status) ? undefined : this.awaited.shift();
    if (!exchange) return;
    exchange.finish('replied');
    if (exchange.switchesAt(status)) return this.passThrough('HTTP upgrade');
    if (exchange.upgrade) this.requests.proceed();
    if (this.awaited.length === 0) this.whenAnswered?.();
  }

  /** A made-up answer must not overtake the replies to requests pipelined before it. */
  private async allAnswered(): Promise<void> {
    if (this.awaited.length === 0) return;
    await new Promise<void>((resolve) => (this.whenAnswered = resolve));
    this.whenAnswered = null;
  }

  private stage(): Stage {
    return {
      errorReplies: this.link.tap.settings?.errorReplies,
      send: (bytes) => {
        this.toClient.send(bytes);
        this.toClient.flush();
      },
      proceed: () => {
        const [exchange] = this.awaited;
        if (exchange?.reply?.isEventStream) exchange.finish('replied');
        this.replies.proceed();
        if (this.latest?.dropRequest) this.requests.proceed();
      },
      hangUp: (how) => this.hangUp(how),
      checkCaller: () => {
        if (this.link.client.readableEnded) this.callerEnded();
      },
    };
  }

  private callerEnded(): void {
    if (this.latest?.held || this.awaited[0]?.held) return this.abort('abandoned');
    if (now() - this.askedAt < HALF_CLOSE_MS) return;
    // A reply that is already arriving was waited for.
    for (const exchange of this.awaited) exchange.givenUp = exchange.reply === null;
  }

  private finishAll(ending: Ending): void {
    for (const exchange of this.awaited.splice(0)) exchange.finish(ending);
    this.latest?.finish(ending);
    this.whenAnswered?.();
  }

  /** One end was cut, so cut the other. */
  private abort(ending: Ending): void {
    if (this.over) return;
    this.finishAll(ending);
    this.toUpstream.flush();
    cut(this.toUpstream.socket);
    this.hangUp('cut');
  }

  private hangUp(how: 'cut' | 'ended'): void {
    if (this.over) return;
    this.toClient.flush();
    this.leave('reset');
    this.toUpstream.socket.destroySoon();
    if (how === 'cut') cut(this.link.client);
    else this.link.client.end().resume();
  }

  private passThrough(reason: string): void {
    this.link.tap.passThrough(reason);
    if (this.withheldHead) this.toClient.send(this.withheldHead);
    const [unsent, unanswered] = this.leave('unfinished');
    this.toUpstream.send(unsent);
    this.toClient.send(unanswered);
    this.toUpstream.flush();
    this.toClient.flush();
    splice(this.link.client, this.toUpstream.socket);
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

/** RFC 9110 §15.2: any number of these may precede the reply. 101 ends HTTP, so it is the reply. */
function isInterim(status: number): boolean {
  return status < 200 && status !== 101;
}

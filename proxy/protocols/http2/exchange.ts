import { type ClientHttp2Session, constants, type ServerHttp2Stream } from 'node:http2';
import { CAPTURE_LIMIT, type Ending } from '../../../wire/call';
import { EXECUTION_HEADER } from '../../../wire/mark';
import type { CallHead, OpenCall, Tap } from '../../recording/tap';
import { Delivery, type DeliveryWatcher } from './delivery';
import type { Dialect } from './dialect';
import { GrpcDialect, isGrpc } from './grpc';
import type { Http2Head } from './head';
import { endWithTrailers, Inflow, type Http2Message } from './inflow';
import { interfere, type Stage } from './interference';
import { PlainDialect } from './plain';

const { NGHTTP2_CANCEL, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;

/** A stream that is still open after this long stops counting as work in flight. */
const ENDLESS_AFTER_MS = 1000;

/** One stream of the caller's: a request and its reply. */
export class Http2Exchange implements Stage, DeliveryWatcher {
  readonly request: Inflow;
  /** It waits for a dependency whose connection has gone. */
  stranded = false;
  over = false;
  private readonly dialect: Dialect | null;
  private readonly deliveries: Delivery[] = [];
  private call: OpenCall | null = null;
  /** The dependency's reply is on its way to the caller. */
  private passing = false;
  private replySent = false;
  private streamWatch: NodeJS.Timeout | undefined;

  constructor(
    private readonly caller: ServerHttp2Stream,
    head: Http2Head,
    private readonly dependency: ClientHttp2Session,
    private readonly tap: Tap,
  ) {
    const { settings } = tap;
    this.dialect = settings && new (isGrpc(head) ? GrpcDialect : PlainDialect)(head, settings);
    this.request = new Inflow(caller, head, settings !== null);
  }

  /** The whole reply has left the dependency, and some of it has yet to reach the caller. */
  get draining(): boolean {
    return this.passing && !this.replySent && this.reply?.complete === true;
  }

  private get reply(): Inflow | null {
    return this.deliveries.at(-1)?.reply ?? null;
  }

  start(): void {
    const callerLeft = (): void => this.end('abandoned', this.caller.rstCode || NGHTTP2_CANCEL);
    this.caller.on('error', () => {}).on('aborted', callerLeft);
    this.caller.on('close', () => {
      // Node may close a stream in the same turn in which its last frame goes out.
      if (this.draining && !this.caller.rstCode) this.finish('replied');
      callerLeft();
    });
    this.run().catch(() => this.giveUp());
  }

  takeRestOfReply(): void {
    this.reply?.stopThrottling();
  }

  deliver(call = this.call): Promise<Inflow | null> {
    if (this.over) return Promise.resolve(null);
    if (this.dependency.closed || this.dependency.destroyed) {
      // RFC 9113 §8.7: this code tells the caller that it is safe to try again.
      this.cut('reset', this.deliveries.length > 0 ? undefined : NGHTTP2_REFUSED_STREAM);
      return Promise.resolve(null);
    }
    const delivery = new Delivery(this.dependency, this.request, call, this);
    // The last delivery's reply is recorded as this call's. A second request records its own.
    if (call === this.call) this.deliveries.push(delivery);
    else this.deliveries.unshift(delivery);
    return delivery.answered;
  }

  interim(head: Http2Head): void {
    if (!this.callerListens || this.deliveries.length > 1) return;
    try {
      this.caller.additionalHeaders(head.outgoing());
    } catch {
      this.giveUp();
    }
  }

  closed({ stream, reply }: Delivery): void {
    if (this.over) return;
    if (reply?.complete || this.replySent) return this.stopUnwantedRequest();
    if (!this.dependency.destroyed) return this.cut('reset', stream.rstCode);
    this.stranded = true;
    this.end('reset');
  }

  pass(reply: Inflow): void {
    if (!this.respond(reply.head)) return;
    this.passing = true;
    reply.sendTo(this.caller, () => this.sent());
    this.watchForEndlessStream();
  }

  replace(substitute: Http2Message): void {
    this.finish('replied', substitute);
    this.cancelDeliveries(NGHTTP2_CANCEL);
    if (!this.respond(substitute.head)) return;
    if (substitute.head.endsStream) return this.sent();
    endWithTrailers(
      this.caller,
      () => substitute.trailers,
      () => this.sent(),
    );
    this.caller.end(substitute.body);
  }

  sendPart(head: Http2Head, body: Buffer): void {
    if (this.respond(head)) this.caller.write(body);
  }

  cut(ending: Ending, code = NGHTTP2_INTERNAL_ERROR): void {
    const { caller } = this;
    this.end(ending);
    // A reset would overtake what has been written but not yet sent.
    if (caller.writable && caller.writableLength > 0) caller.write('', () => caller.close(code));
    else caller.close(code);
  }

  private async run(): Promise<void> {
    const { tap, dialect, request } = this;
    const head = dialect && this.describe(dialect);
    if (head) {
      const naming = dialect.name?.(head, request);
      if (naming) await naming;
      const admission = tap.admit(head);
      if (admission) await admission;
      if (tap.needsBody(head)) await request.gather(CAPTURE_LIMIT, dialect.patience());
      if (this.over) return;
      const call = (this.call = tap.begin(head, dialect.requestCapture(request)));
      if (call?.interference) return interfere(call.interference, call, dialect, this);
      this.watchForEndlessStream();
    }
    const reply = await this.deliver();
    const pause = reply && this.call?.beforeReply();
    if (pause) await pause;
    if (reply) this.pass(reply);
  }

  /** Node refuses to send some fields that it is willing to receive. */
  private giveUp(): void {
    this.tap.passThrough('HTTP/2 stream that could not be relayed');
    this.cut('reset');
  }

  private describe(dialect: Dialect): CallHead | null {
    const { head } = this.request;
    const described = dialect.describe();
    return (
      described && {
        ...described,
        mark: head.get(EXECUTION_HEADER),
        traceparent: head.get('traceparent'),
        authority: head.get(':authority') ?? head.get('host'),
      }
    );
  }

  private get callerListens(): boolean {
    return !this.caller.closed && !this.caller.destroyed && !this.caller.headersSent;
  }

  private respond(head: Http2Head): boolean {
    if (!this.callerListens) return false;
    const { endsStream } = head;
    const options = { endStream: endsStream, waitForTrailers: !endsStream, sendDate: false };
    this.caller.respond(head.outgoing(), options);
    // Node ends a reply that can have no body (to HEAD, 204, 304) with its head.
    if (!endsStream && this.caller.writableEnded) this.sent();
    return true;
  }

  private sent(): void {
    this.replySent = true;
    this.finish('replied');
    this.stopUnwantedRequest();
  }

  /** RFC 9113 §8.1: a server that has answered in full may tell the caller to stop sending. */
  private stopUnwantedRequest(): void {
    if (!this.replySent || this.request.complete) return;
    if (this.deliveries.some(({ stream }) => !stream.closed)) return;
    this.request.discard();
    setImmediate(() => this.caller.close());
  }

  private watchForEndlessStream(): void {
    if (!this.call || this.replySent) return;
    this.streamWatch ??= setInterval(() => {
      if (this.dialect?.isEndless(this.request, this.reply)) this.finish('replied');
    }, ENDLESS_AFTER_MS);
  }

  private end(ending: Ending, cancelCode: number = NGHTTP2_CANCEL): void {
    if (this.over) return;
    this.over = true;
    this.finish(ending);
    this.request.discard();
    // After a whole exchange, the end of the request may still be on its way to the dependency.
    if (!this.replySent || !this.request.complete) this.cancelDeliveries(cancelCode);
  }

  private cancelDeliveries(code: number): void {
    for (const { stream, reply } of this.deliveries) {
      stream.close(code);
      reply?.discard();
    }
  }

  private finish(ending: Ending, substitute?: Http2Message): void {
    const { call, dialect, reply } = this;
    clearInterval(this.streamWatch);
    if (!call || !dialect) return;
    call.finish({
      reply: reply && call.recording ? dialect.replyCapture(reply) : null,
      substitute: substitute && dialect.replyCapture(substitute),
      ending,
    });
  }
}

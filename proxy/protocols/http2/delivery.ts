import type { ClientHttp2Session, ClientHttp2Stream, IncomingHttpHeaders } from 'node:http2';
import { EXECUTION_HEADER } from '../../../wire/mark';
import type { OpenCall } from '../../recording/tap';
import { WholeBody } from '../../recording/whole-body';
import { signsMark } from '../http/signature';
import { Http2Head } from './head';
import { forget, Inflow } from './inflow';

export interface DeliveryWatcher {
  interim(head: Http2Head): void;
  /** The stream is over, with its reply complete or not. */
  closed(delivery: Delivery): void;
}

/** One stream that takes a request to the dependency. */
export class Delivery {
  readonly stream: ClientHttp2Stream;
  reply: Inflow | null = null;
  /** Resolves with the head of the reply, or with null when the stream closes without one. */
  readonly answered: Promise<Inflow | null>;

  constructor(
    dependency: ClientHttp2Session,
    request: Inflow,
    call: OpenCall | null,
    watcher: DeliveryWatcher,
  ) {
    const headers = request.head.outgoing();
    const { get, fields } = request.head;
    const mark = call && !signsMark(get(':path') ?? '', fields) ? call.mark : undefined;
    if (mark === null) delete headers[EXECUTION_HEADER];
    else if (mark !== undefined) headers[EXECUTION_HEADER] = mark;
    const { endsStream } = request.head;
    const stream = dependency.request(headers, {
      endStream: endsStream,
      waitForTrailers: !endsStream,
    });
    this.stream = stream.on('error', () => {});
    stream.on('headers', (interim: IncomingHttpHeaders, flags: number, raw?: string[]) =>
      watcher.interim(new Http2Head(interim, flags, raw)),
    );
    this.answered = new Promise((resolve) => {
      stream.on('response', (final: IncomingHttpHeaders, flags: number, raw?: string[]) => {
        const whole = call?.keepsWholeReply ? new WholeBody() : undefined;
        this.reply = new Inflow(stream, new Http2Head(final, flags, raw), call !== null, whole);
        resolve(this.reply);
      });
      stream.on('close', () => {
        watcher.closed(this);
        resolve(null);
        forget(stream);
      });
    });
    // Node never lets go of a stream that was closed while some of its request was still unsent.
    const release = (): void => {
      if (stream.closed && (stream.readableEnded || !this.reply)) stream.destroy();
    };
    stream.on('aborted', () => setImmediate(release)).on('end', release);
    request.sendTo(stream);
  }
}

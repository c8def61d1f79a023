import type { TestExchange, TestRequest } from '../../wire/test-exchange';
import type { CallRoute } from '../transport/route';
import { now } from './clock';
import { ExactReplies } from './exact-reply';
import type { CallHead, CallReport, Capture } from './tap';

type Ended = (report: CallReport) => void;

export function testRequestOf({ operation, query }: CallHead, capture: Capture): TestRequest {
  const [method = '', path = ''] = operation.split(' ');
  return {
    method,
    target: query === undefined ? path : `${path}?${query}`,
    headers: capture.headers,
    body: Buffer.from(capture.body).toString('base64'),
  };
}

export function captureOf({ headers, body }: TestRequest): Capture {
  const bytes = Buffer.from(body, 'base64');
  return { headers, body: bytes, size: bytes.length, truncated: false };
}

/** Passes the test's requests to the controller unredacted, so that it can send them again. */
export class Transcriber {
  private readonly replies = new ExactReplies();

  constructor(private readonly send: (exchange: TestExchange) => void) {}

  /** Gives what is to be done when the request ends, which includes `also`. */
  follow(
    { route, head, capture }: { route: CallRoute; head: CallHead; capture: Capture },
    also?: Ended,
  ): Ended {
    const startedAt = now();
    return (report) => {
      also?.(report);
      const { request = capture, reply } = report;
      this.send({
        service: route.to,
        port: Number(route.endpoint.split(':').at(-1)),
        protocol: head.protocol,
        operation: head.operation,
        ...testRequestOf(head, request),
        write: head.write,
        partial: request.truncated || Boolean(head.streaming) || Boolean(reply?.streamed),
        startedAt,
        endedAt: now(),
        reply: reply && { ...this.replies.of(reply), status: reply.result },
      });
    };
  }
}

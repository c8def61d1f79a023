import type { ExactReply, ProtocolName } from './call';

/**
 * One of the test's requests as it was sent, marked or not, with its reply. It holds passwords and
 * tokens, so it lives in memory and on the bus, and is never stored.
 */
export interface TestExchange {
  service: string;
  /** The service's own port. */
  port: number;
  protocol: ProtocolName;
  /** See `CallShape.operation`. */
  operation: string;
  method: string;
  /** The path and the query. */
  target: string;
  headers: [name: string, value: string][];
  /** Base64. */
  body: string;
  write: boolean;
  /** It or its reply was a stream, or its body was too long to keep. */
  partial: boolean;
  /** On the clock of `CallRecord`. */
  startedAt: number;
  endedAt: number;
  reply: (ExactReply & { status: string }) | null;
}

export type TestRequest = Pick<TestExchange, 'method' | 'target' | 'headers' | 'body'>;

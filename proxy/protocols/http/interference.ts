import type { Socket } from 'node:net';
import type { Ending } from '../../../wire/call';
import type { Answer } from '../../../wire/faults/definition';
import type { OpenCall } from '../../protocol';
import type { Exchange } from './exchange';
import { MessageReader } from './reader';
import { errorReply, garbledReply, render, type Substitute } from './substitutes';
import type { ErrorReply } from '../../../wire/arming';

/** A message is kept whole up to this size, to be sent twice, late or in part. */
export const WITHHOLD_LIMIT = 8 * 1024 * 1024;

/** The caller's end of a connection, while the dependency's replies are stopped. */
export interface Stage {
  errorReplies: Record<string, ErrorReply> | undefined;
  send(bytes: Buffer): void;
  /** Carries on relaying. */
  proceed(): void;
  /** Closes both connections: the caller's with a reset, or after what was sent. */
  hangUp(how: 'cut' | 'ended'): void;
  /** Ends a hold at once if the caller has already left. */
  checkCaller(): void;
}

/** The dependency's reply, which the caller has not seen. */
export interface Withheld {
  head: Buffer;
  body: Buffer;
  complete: boolean;
  keepAlive: boolean;
}

/** Gives the caller a fault's answer. `real` is null when the dependency never got the request. */
export function answerWith(
  answer: Answer,
  call: OpenCall,
  exchange: Exchange,
  real: Withheld | null,
  stage: Stage,
): void {
  const cutOff = (ending: Ending): void => {
    exchange.finish(ending);
    stage.hangUp('cut');
  };
  const hold = (then: () => void, ms?: number): void => {
    exchange.held = true;
    call.hold(then, ms);
    stage.checkCaller();
  };
  const letThrough = (): void => {
    exchange.held = false;
    if (real) stage.send(Buffer.concat([real.head, real.body]));
    stage.proceed();
  };
  const replace = (substitute: Substitute): void => {
    const reusable = real ? real.complete && real.keepAlive && !exchange.upgrade : true;
    const keepAlive = exchange.keepAlive && reusable;
    const { bytes, capture } = render(substitute, exchange, keepAlive);
    exchange.dropReply = true;
    exchange.finish('replied', capture);
    stage.send(bytes);
    if (keepAlive) stage.proceed();
    else stage.hangUp('ended');
  };

  const garbled =
    answer.type === 'garbled' && real?.complete && exchange.reply && garbledReply(exchange.reply);
  if (answer.type === 'garbled' && !garbled) return letThrough();
  call.fired();
  switch (answer.type) {
    case 'cut':
      return cutOff('reset');
    case 'silence':
      return hold(() => cutOff('hold-limit'));
    case 'late':
      return hold(letThrough, answer.ms);
    case 'error':
      return replace(errorReply(answer.code, stage.errorReplies));
    case 'half':
      if (real) stage.send(firstHalf(real));
      return cutOff('reset');
    default:
      return garbled ? replace(garbled) : letThrough();
  }
}

/** The head and half of the body; half of the head where there is no body. */
function firstHalf({ head, body }: Withheld): Buffer {
  if (body.length === 0) return head.subarray(0, head.length >> 1);
  return Buffer.concat([head, body.subarray(0, body.length >> 1)]);
}

/** Sends a request, waits for the end of its reply, and closes the connection unread. */
export function deliverAndDiscard(
  socket: Socket,
  request: Buffer,
  { method }: Exchange,
): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      reader.detach();
      socket.destroy();
      resolve();
    };
    const ignore = (): void => {};
    const reader: MessageReader = new MessageReader(socket, 'reply', {
      isBodiless: (status) => status < 200 || method === 'HEAD',
      head: ignore,
      payload: ignore,
      body: ignore,
      caughtUp: ignore,
      end: () => (reader.framing.status < 200 ? undefined : done()),
      closed: done,
      malformed: done,
    });
    socket.write(request);
    reader.start();
  });
}

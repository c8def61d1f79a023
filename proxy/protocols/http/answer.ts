import type { Ending } from '../../../wire/call';
import type { Answer } from '../../../wire/faults/definition';
import type { OpenCall } from '../../recording/tap';
import type { HttpReplyCapture } from './capture';
import type { HttpExchange } from './exchange';
import { firstPartOf, LINGER_MS } from './partial-reply';
import type { HttpRelay } from './relay';
import { errorReply, garbledReply, render, type Substitute } from './substitutes';

/** The dependency's reply, which the caller has not seen. */
interface Real {
  reply: HttpReplyCapture;
  /** As it was on the wire. */
  body: Buffer;
  keepAlive: boolean;
}

/** A caller that is due an answer, on a relay whose replies are stopped. */
interface Waiting {
  relay: HttpRelay;
  exchange: HttpExchange;
  call: OpenCall;
  /** Null when the dependency never got the request. */
  real: Real | null;
}

export function answerWith(answer: Answer, waiting: Waiting): void {
  const { relay, exchange, call, real } = waiting;
  if (answer.type === 'reply') return letThrough(waiting);
  if (answer.type === 'garbled') {
    const status = Number(real?.reply.result);
    // Only a whole body can be got wrong.
    if (!real?.reply.complete || exchange.hasNoBodyAt(status)) return letThrough(waiting);
    call.fired();
    return replace(waiting, garbledReply(status, real.reply.headers, real.reply.body));
  }
  call.fired();
  switch (answer.type) {
    case 'error':
      return replace(waiting, errorReply(answer.code, relay.link.tap.settings?.errorReplies));
    case 'late':
      return hold(waiting, () => letThrough(waiting), answer.ms);
    case 'silence':
      return keepSilent(waiting);
    case 'stalled':
      if (real) relay.toClient.write(firstHalf(real));
      return keepSilent(waiting);
    case 'half':
      if (real) relay.toClient.write(firstHalf(real));
      if (real?.reply.head.get('content-length') !== undefined) return cutOff(waiting, 'reset');
      return call.hold(() => cutOff(waiting, 'reset'), LINGER_MS);
    case 'cut':
      return cutOff(waiting, 'reset');
  }
}

function keepSilent(waiting: Waiting): void {
  // Keep reading, unheeded: a caller's leaving shows only after all that it sent.
  waiting.relay.requests.detach();
  waiting.relay.link.client.resume();
  hold(waiting, () => cutOff(waiting, 'hold-limit'));
}

function hold({ relay, exchange, call }: Waiting, then: () => void, ms?: number): void {
  if (relay.link.client.readableEnded) return relay.abort('abandoned');
  exchange.held = true;
  call.hold(then, ms);
}

function cutOff({ relay, exchange }: Waiting, ending: Ending): void {
  exchange.finish(ending);
  relay.hangUp('cut');
}

function letThrough({ relay, exchange, real }: Waiting): void {
  exchange.held = false;
  if (real) relay.toClient.send(Buffer.concat([real.reply.head.bytes, real.body]));
  if (real?.reply.head.opensEventStream) exchange.finish('replied');
  relay.replies.proceed();
}

function replace({ relay, exchange, real }: Waiting, substitute: Substitute): void {
  const reusable = !real || (real.reply.complete && real.keepAlive && !exchange.upgrade);
  const keepAlive = exchange.keepAlive && reusable;
  const { bytes, capture } = render(substitute, exchange, keepAlive);
  exchange.dropReply = true;
  exchange.finish('replied', capture);
  relay.toClient.send(bytes);
  if (!keepAlive) return relay.hangUp('ended');
  relay.replies.proceed();
  if (!real) relay.requests.proceed();
}

/** The head and half of the body; half of the head where there is no body. */
function firstHalf({ reply, body }: Real): Buffer {
  const head = reply.head.bytes;
  if (body.length === 0) return head.subarray(0, head.length >> 1);
  return Buffer.concat([head, firstPartOf(body, reply.head.opensEventStream)]);
}

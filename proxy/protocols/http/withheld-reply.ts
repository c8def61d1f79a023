import type { Answer } from '../../../wire/faults/definition';
import type { OpenCall } from '../../recording/tap';
import { answerWith } from './answer';
import type { HttpReplyCapture } from './capture';
import type { HttpExchange } from './exchange';
import { GATHER_LIMIT } from './reader';
import type { HttpRelay } from './relay';

/** Lets the dependency finish a reply whose head has arrived, then gives a fault's answer for it. */
export async function withholdReply(
  relay: HttpRelay,
  exchange: HttpExchange,
  reply: HttpReplyCapture,
  call: OpenCall,
  answer: Answer,
): Promise<void> {
  const { keepAlive } = relay.replies.framing;
  const body = await relay.replies.gather(reply.head.opensEventStream ? 0 : GATHER_LIMIT);
  if (relay.over) return;
  reply.complete = body.complete;
  answerWith(answer, { relay, exchange, call, real: { reply, body: body.bytes, keepAlive } });
}

import { GATHER_LIMIT } from '../../../wire/call';
import type { Answer } from '../../../wire/faults/definition';
import type { OpenCall } from '../../recording/tap';
import { answerWith } from './answer';
import type { HttpReplyCapture } from './capture';
import type { HttpExchange } from './exchange';
import { EVENTS_TO_GATHER, eventsIn, MOST_PIECES } from './partial-reply';
import type { Gathered } from './reader';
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
  const givesPart = answer.type === 'half' || answer.type === 'stalled';
  const body = reply.head.opensEventStream
    ? await gatherEvents(relay, givesPart ? EVENTS_TO_GATHER : 0)
    : await relay.replies.gather(GATHER_LIMIT);
  if (relay.over) return;
  reply.complete = body.complete;
  answerWith(answer, { relay, exchange, call, real: { reply, body: body.bytes, keepAlive } });
}

/** At least the stream's first piece. */
async function gatherEvents({ replies }: HttpRelay, wanted: number): Promise<Gathered> {
  let bytes = Buffer.alloc(0);
  for (let pieces = 1; ; pieces++) {
    const piece = await replies.gather(0);
    bytes = Buffer.concat([bytes, piece.bytes]);
    const over = piece.complete || piece.bytes.length === 0 || pieces === MOST_PIECES;
    if (over || eventsIn(bytes) >= wanted) return { bytes, complete: piece.complete };
  }
}

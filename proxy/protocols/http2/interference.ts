import { CAPTURE_LIMIT, type Ending, GATHER_LIMIT } from '../../../wire/call';
import type { Answer, Interference } from '../../../wire/faults/definition';
import type { OpenCall } from '../../recording/tap';
import { LINGER_MS } from '../http/partial-reply';
import { sendPair, turnOf } from '../order';
import type { Dialect } from './dialect';
import type { Http2Head } from './head';
import type { Inflow, Http2Message } from './inflow';

/** What a fault can do with one stream. None of it touches the stream's neighbours. */
export interface Stage {
  readonly request: Inflow;
  /** One of the two ends has cut the stream. */
  readonly over: boolean;
  /** Resolves with the start of the dependency's reply, which the caller does not see yet. */
  deliver(call?: OpenCall): Promise<Inflow | null>;
  pass(reply: Inflow): void;
  replace(substitute: Http2Message): void;
  sendPart(head: Http2Head, body: Buffer): void;
  cut(ending: Ending): void;
}

export async function interfere(
  { deliveries, together, waits, answer }: Interference,
  call: OpenCall,
  dialect: Dialect,
  stage: Stage,
): Promise<void> {
  const { request } = stage;
  const deliver = async (own = call): Promise<Inflow | null> => {
    const reply = await stage.deliver(own);
    await reply?.gather(GATHER_LIMIT, dialect.patience(reply.head));
    return stage.over ? null : reply;
  };

  if (deliveries === 0) {
    await request.gather(CAPTURE_LIMIT, dialect.patience());
    request.discard();
    if (!stage.over) answerWith(answer, null, call, dialect, stage);
    return;
  }
  if (deliveries === 2) await request.gather(GATHER_LIMIT, dialect.patience());
  const repeatable = deliveries === 2 && dialect.isSingle(request);
  if (repeatable && together) {
    const { given } = await sendPair(call, async (own) => {
      const inflow = await deliver(own);
      return inflow && { inflow, capture: dialect.replyCapture(inflow) };
    });
    await call.beforeReply();
    return given && stage.pass(given.inflow);
  }
  if (waits && deliveries === 1) await turnOf(call);
  let reply = await deliver();
  if (!reply) return;
  if (deliveries === 2) {
    // Without protos, only its reply shows that an RPC is a stream, which is not delivered again.
    if (!repeatable || !dialect.isSingle(reply)) return stage.pass(reply);
    call.noteFirstReply(dialect.replyCapture(reply));
    if (waits) await turnOf(call);
    const second = deliver();
    if (!stage.over) call.fired();
    reply = await second;
  }
  if (!reply) return;
  if (answer.type !== 'half' && answer.type !== 'stalled') {
    return answerWith(answer, reply, call, dialect, stage);
  }
  const part = await dialect.firstPart(reply);
  if (stage.over) return;
  call.fired();
  if (reply.size > 0) stage.sendPart(reply.head, part);
  if (answer.type === 'stalled') call.hold(() => stage.cut('hold-limit'));
  else call.hold(() => stage.cut('reset'), LINGER_MS);
}

/** `real` is null when the dependency never got the request. */
function answerWith(
  answer: Answer,
  real: Inflow | null,
  call: OpenCall,
  dialect: Dialect,
  stage: Stage,
): void {
  const letThrough = (): void => (real ? stage.pass(real) : stage.cut('reset'));
  const garbled =
    answer.type === 'garbled' && real && dialect.isSingle(real) && dialect.garbled(real);
  if (answer.type === 'garbled' && !garbled) return letThrough();
  call.fired();
  switch (answer.type) {
    case 'cut':
      return stage.cut('reset');
    case 'silence':
      return call.hold(() => stage.cut('hold-limit'));
    case 'late':
      return call.hold(letThrough, answer.ms);
    case 'error':
      return stage.replace(dialect.error(answer.code));
    default:
      return garbled ? stage.replace(garbled) : letThrough();
  }
}

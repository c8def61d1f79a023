// What the HTTP relays share of the faults that force an order.
import type { OpenCall, ReplyCapture } from '../recording/tap';

interface Answered {
  capture: ReplyCapture;
}

/** Resolves once other work has passed the call, and never if the call ends first. */
export function turnOf(call: OpenCall): Promise<void> {
  call.fired();
  return new Promise((resolve) => call.hold(resolve));
}

/**
 * Sends an entry request, and a second one when the call says that it is due. The test gets the first
 * success to come, as it would if that request had been alone, or else the first failure. It never
 * gets the reply to another customer.
 */
export async function sendPair<Reply extends Answered>(
  call: OpenCall,
  send: (own: OpenCall) => Promise<Reply | null>,
): Promise<{ first: Reply | null; given: Reply | undefined }> {
  const replies: Reply[] = [];
  const answered = async (own: OpenCall): Promise<Reply | null> => {
    const reply = await send(own);
    if (reply) replies.push(reply);
    own.handled();
    return reply;
  };
  let firstReply: Promise<Reply | null> | undefined;
  const sendFirst = (): Promise<Reply | null> => (firstReply ??= answered(call));
  const second = await call.beginSecond(sendFirst);
  if (second) {
    call.fired();
    const reply = await answered(second);
    second.finish({ reply: reply?.capture ?? null, ending: reply ? 'replied' : 'reset' });
  }
  const first = await sendFirst();
  if (second?.other) return { first, given: first ?? undefined };
  const given = replies.find(({ capture }) => capture.class === 'success') ?? replies[0];
  if (given && given !== first) call.gotSecondReply();
  return { first, given };
}

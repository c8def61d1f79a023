import { createHash, type Hash } from 'node:crypto';
import { CAPTURE_LIMIT, EXACT_REPLY_LIMIT, type ExactReply } from '../../wire/call';
import { EXECUTION_HEADER } from '../../wire/mark';
import { decode } from './content-coding';
import type { ReplyCapture } from './tap';
import type { WholeBody } from './whole-body';

/** One execution's share of the bus, well within what Redis buffers for a slow subscriber. */
const BUDGET = 8 * EXACT_REPLY_LIMIT;
/** A body that expands beyond this is compared as it was on the wire. */
const LONGEST_DECODED = 8 * EXACT_REPLY_LIMIT;

/** Gives the replies to one execution's entry requests whole and unredacted. */
export class ExactReplies {
  private spent = 0;

  of({ headers, body, whole, wholeText }: ReplyCapture): ExactReply {
    const content = contentOf(headers, wholeText ?? whole ?? body);
    const limit = this.spent < BUDGET ? EXACT_REPLY_LIMIT : CAPTURE_LIMIT;
    const kept = content.subarray(0, limit);
    this.spent += kept.length;

    const reply: ExactReply = {
      headers: headers.filter(([name]) => name.toLowerCase() !== EXECUTION_HEADER),
      body: kept.toString('base64'),
    };
    const overflow = whole?.overflow;
    if (overflow || content.length > limit) {
      const rest: Hash = createHash('sha256').update(content.subarray(limit));
      reply.restDigest = rest.update(overflow ?? '').digest('hex');
    }
    return reply;
  }
}

function contentOf(headers: ReplyCapture['headers'], body: WholeBody | Buffer | string): Buffer {
  if (typeof body === 'string') return Buffer.from(body);
  const bytes = Buffer.isBuffer(body) ? body : body.bytes;
  const encoding = headers.find(([name]) => name.toLowerCase() === 'content-encoding')?.[1];
  const plain = encoding === undefined ? null : decode(bytes, encoding, LONGEST_DECODED);
  return plain && !plain.truncated ? plain.bytes : bytes;
}

import { createHash, type Hash } from 'node:crypto';
import { EXACT_REPLY_LIMIT } from '../../wire/call';

/** A body as it arrives, without framing: its bytes up to a limit, and a digest of the others. */
export class WholeBody {
  private readonly parts: Buffer[] = [];
  private room = EXACT_REPLY_LIMIT;
  private rest: Hash | undefined;

  add(piece: Buffer): void {
    const kept = piece.subarray(0, this.room);
    if (kept.length > 0) this.parts.push(kept);
    this.room -= kept.length;
    if (kept.length === piece.length) return;
    this.rest ??= createHash('sha256');
    this.rest.update(piece.subarray(kept.length));
  }

  get bytes(): Buffer {
    return Buffer.concat(this.parts);
  }

  /** The digest of what went past the limit, if anything did. */
  get overflow(): Buffer | undefined {
    return this.rest?.copy().digest();
  }
}

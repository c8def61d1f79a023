import { CAPTURE_LIMIT } from '../../../wire/call';
import type { Capture } from '../../recording/tap';
import { mime } from '../libraries';
import { captureJson, clip } from '../ordered/evidence';

const LONGEST_FIELD = 1000;

/** One mail transaction: its envelope, and the start of its content. */
export class Mail {
  private recipients = '';
  private readonly pieces: Buffer[] = [];
  private size = 0;
  private content?: Promise<{ subject: string; text: string }>;

  constructor(private readonly from: string) {}

  get deliverable(): boolean {
    return this.recipients !== '';
  }

  /** Whether further content would change nothing but the size. */
  get full(): boolean {
    return this.size >= CAPTURE_LIMIT;
  }

  addRecipient(address: string): void {
    const all = this.deliverable ? `${this.recipients},${address}` : address;
    this.recipients = clip(all, LONGEST_FIELD);
  }

  addContent(piece: Buffer): void {
    if (!this.full) this.pieces.push(Buffer.from(piece.subarray(0, CAPTURE_LIMIT - this.size)));
    this.size += piece.length;
  }

  captureEnvelope(): Capture {
    return this.captureWith({});
  }

  /** For a mail that is complete or full. */
  async capture(): Promise<Capture> {
    return this.captureWith(await (this.content ??= decode(Buffer.concat(this.pieces))));
  }

  private captureWith(content: object): Capture {
    const from = clip(this.from, LONGEST_FIELD);
    return captureJson({ from, to: this.recipients, ...content }, this.size);
  }
}

async function decode(content: Buffer): Promise<{ subject: string; text: string }> {
  // Whether a mail is well formed is for its server to say.
  const mail = await mime()
    .parse(content)
    .catch(() => null);
  return {
    subject: clip(mail?.subject ?? '', LONGEST_FIELD),
    text: clip((mail?.text ?? mail?.html ?? '').trimEnd()),
  };
}

/** The address in a MAIL or RCPT command. Many servers accept one without its brackets. */
export function addressIn(command: string): string {
  return /:\s*<?([^>\s]*)/.exec(command)?.[1] ?? '';
}

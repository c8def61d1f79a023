import { CAPTURE_LIMIT } from '../../../wire/call';
import type { CallHead, Capture } from '../../recording/tap';
import { Conversation } from '../ordered/conversation';
import { Exchange } from '../ordered/exchange';
import { Stopped, Unreadable } from '../ordered/flow';
import { addressIn, Mail } from './mail';
import { captureReply, isPositive, readReply, refusal, type SmtpReply } from './reply';

const HEAD: CallHead = { protocol: 'smtp', operation: 'MAIL', write: true };
const OPENINGS = /^(EHLO|HELO|MAIL|NOOP|RSET|QUIT|HELP|VRFY|STARTTLS)\b/i;
const GO_AHEAD = '354 End data with <CR><LF>.<CR><LF>\r\n';
const FINAL_DOT = Buffer.from('.\r\n');

/** Reads the next piece of a mail's content, and says whether there is more. */
type ContentReader = () => Promise<boolean>;

/**
 * Relays one command at a time, each after the reply to the last. A client may still pipeline
 * (RFC 2920): its commands wait their turn, and no line is ever mistaken for another's.
 */
export class SmtpRelay extends Conversation {
  private mail: Mail | null = null;
  /** Deals with the reply that is due, which `replies` withholds. */
  private onReply: ((reply: SmtpReply) => unknown) | null = null;

  /** RFC 3207 §4.2: after STARTTLS a session starts again, but with no greeting. */
  private greeted = false;

  protected async relayReplies(): Promise<void> {
    for (;;) {
      const reply = await readReply(this.replies);
      if (!this.onReply) {
        await this.replies.pass();
        continue;
      }
      await this.onReply(reply);
      this.onReply = null;
      this.notify();
    }
  }

  protected async relayRequests(): Promise<void> {
    if (!this.greeted) await this.ask();
    let line = await this.readCommand();
    // FTP greets with 220 too, and LMTP answers a mail once for each recipient.
    if (!OPENINGS.test(line)) throw new Unreadable('unknown protocol');
    for (; ; line = await this.readCommand()) {
      const chunk = /^BDAT +(\d{1,15})( +LAST)?\s*$/i.exec(line);
      if (chunk) await this.relayChunk(Number(chunk[1]), chunk[2] !== undefined);
      else if (/^DATA\s*$/i.test(line) && this.mail?.deliverable) await this.relayData(this.mail);
      else await this.relayCommand(line);
    }
  }

  private async readCommand(): Promise<string> {
    const line = (await this.requests.line()).toString();
    if (!line.endsWith('\n')) throw new Unreadable('malformed SMTP');
    return line;
  }

  private async relayCommand(line: string): Promise<void> {
    const reply = await this.ask(async (reply) => {
      if (reply.code === '354') throw new Unreadable('malformed SMTP');
      await this.replies.pass();
      // From the reply loop, so that it never reads into the handshake.
      if (/^STARTTLS/i.test(line) && isPositive(reply)) this.goOnInTls();
    });
    if (!isPositive(reply)) return;
    if (/^MAIL /i.test(line)) this.mail = new Mail(addressIn(line));
    else if (/^RCPT /i.test(line)) this.mail?.addRecipient(addressIn(line));
    else if (/^(RSET|EHLO|HELO)\b/i.test(line)) this.mail = null;
  }

  private goOnInTls(): never {
    return this.startTls('STARTTLS', (inside) => {
      const relay = new SmtpRelay(inside, 'SMTP');
      relay.greeted = true;
      relay.run();
    });
  }

  private async relayData(mail: Mail): Promise<void> {
    const readContent = this.dottedContent(mail);
    const needsBody = this.link.tap.needsBody(HEAD);
    const exchange = needsBody ? null : this.begin(mail.captureEnvelope());
    if (needsBody || (exchange && exchange.fate !== 'deliver')) {
      return this.relayDeferredData(mail, exchange, readContent);
    }
    const reply = await this.ask((reply) =>
      reply.code === '354' ? this.replies.pass() : this.answer(exchange, reply),
    );
    if (reply.code === '354') await this.relayContent(mail, exchange, readContent);
  }

  /**
   * A server that has had DATA leaves it only by accepting the mail or losing the connection. So
   * where a mail may have to be refused, DATA waits here until its subject has been seen.
   */
  private async relayDeferredData(
    mail: Mail,
    begun: Exchange | null,
    readContent: ContentReader,
  ): Promise<void> {
    const commandLength = this.requests.withheld;
    this.replies.send(GO_AHEAD);
    await this.readOpening(mail, readContent);
    const exchange = begun ?? this.begin(await mail.capture());
    if (exchange && exchange.fate !== 'deliver') {
      return this.relayContent(mail, exchange, readContent);
    }
    const { code } = await this.ask(async (reply) => {
      if (reply.code === '354') return this.replies.take();
      while (await readContent()) this.requests.take();
      this.requests.take();
      await this.answer(exchange, reply);
    }, commandLength);
    if (code === '354') await this.relayContent(mail, exchange, readContent);
  }

  /** RFC 3030. A server accepts nothing before the last chunk, so only that one is a call. */
  private async relayChunk(size: number, last: boolean): Promise<void> {
    const { mail, requests } = this;
    if (!last || !mail?.deliverable) {
      await requests.stream(size, (piece) => {
        mail?.addContent(piece);
        return requests.pass();
      });
      await this.ask();
      return;
    }
    let left = size;
    const readContent = async (): Promise<boolean> => {
      if (left === 0) return false;
      const piece = await requests.some(Math.min(left, CAPTURE_LIMIT));
      mail.addContent(piece);
      left -= piece.length;
      return left > 0;
    };
    await this.readOpening(mail, readContent);
    const exchange = this.link.tap.settings && this.begin(await mail.capture());
    await this.relayContent(mail, exchange, readContent);
  }

  /** RFC 5321 §4.5.2: only CRLF starts a line, and a line's leading dot is not content. */
  private dottedContent(mail: Mail): ContentReader {
    let lastTwo = '\r\n';
    let ended = false;
    return async () => {
      if (ended) return false;
      const line = await this.requests.line();
      const dotted = lastTwo === '\r\n' && line[0] === FINAL_DOT[0];
      ended = dotted && line.equals(FINAL_DOT);
      if (!ended) mail.addContent(dotted ? line.subarray(1) : line);
      lastTwo = (lastTwo + line.subarray(-2).toString('latin1')).slice(-2);
      return !ended;
    };
  }

  private async readOpening(mail: Mail, readContent: ContentReader): Promise<void> {
    while (!mail.full && (await readContent()));
  }

  private async relayContent(
    mail: Mail,
    exchange: Exchange | null,
    readContent: ContentReader,
  ): Promise<void> {
    const fate = exchange?.fate ?? 'deliver';
    while (await readContent()) {
      if (this.requests.withheld < CAPTURE_LIMIT) continue;
      await (fate === 'deliver' ? this.requests.pass() : this.requests.take());
    }
    this.mail = null;
    if (exchange) exchange.request = await mail.capture();
    if (fate === 'drop') return exchange?.conclude(null);
    if (fate === 'refuse') {
      this.requests.take();
      this.requests.send('RSET\r\n');
    }
    await this.ask((reply) => this.answer(exchange, reply));
  }

  private begin(request: Capture): Exchange | null {
    return Exchange.begin(this, HEAD, request, refusal);
  }

  private answer(exchange: Exchange | null, reply: SmtpReply): Promise<void> {
    return exchange ? exchange.conclude(captureReply(reply)) : this.replies.pass();
  }

  /** Passes what has been read of a command, and waits until `handle` has dealt with its reply. */
  private async ask(
    handle: (reply: SmtpReply) => unknown = () => this.replies.pass(),
    length?: number,
  ): Promise<SmtpReply> {
    let answer!: SmtpReply;
    this.onReply = (reply) => handle((answer = reply));
    await this.requests.pass(length);
    await this.until(() => this.onReply === null || this.requests.spent);
    // A slow server hears of a client's hang-up without having to answer first.
    if (this.onReply !== null) throw new Stopped();
    return answer;
  }
}

import type { Ending } from '../../../wire/call';
import type { OpenCall, ReplyCapture } from '../../recording/tap';
import type { ApiCall } from './apis';
import type { HttpReplyCapture, MessageCapture } from './capture';
import type { Framing } from './framing';

/** RFC 9110 §15.2: any number of these may precede the reply. 101 ends HTTP, so it is the reply. */
export function isInterim(status: number): boolean {
  return status < 200 && status !== 101;
}

/** One request and its reply. */
export class HttpExchange {
  readonly method: Framing['method'];
  /** The request asks to leave HTTP, by `Upgrade` or `CONNECT`. */
  readonly upgrade: boolean;
  readonly keepAlive: boolean;
  call: OpenCall | null = null;
  api: ApiCall | null = null;
  request: MessageCapture | null = null;
  /** All of the request has arrived from the caller. */
  asked = false;
  /** Its reply was whole before that. */
  answeredEarly = false;
  reply: HttpReplyCapture | null = null;
  /** What is left of the request, or of the reply, is not to be forwarded. */
  dropRequest = false;
  dropReply = false;
  /** The relay has answered `Expect` itself, so the dependency's 100 would be a second one. */
  continued = false;
  /** The caller closed its end well after asking, which is how callers time out. */
  givenUp = false;
  /** A fault keeps the caller waiting. */
  held = false;

  constructor({ method, keepAlive }: Framing, upgrade: boolean) {
    this.method = method;
    this.upgrade = upgrade;
    this.keepAlive = keepAlive;
  }

  /** Whether the connection stops being HTTP after a reply with this status. */
  switchesAt(status: number): boolean {
    return status === 101 || (this.method === 'CONNECT' && status >= 200 && status < 300);
  }

  /** RFC 9112 §6.3: such a reply ends with its head, whatever its header fields say. */
  hasNoBodyAt(status: number): boolean {
    return status < 200 || this.method === 'HEAD' || this.switchesAt(status);
  }

  finish(ending: Ending, substitute?: ReplyCapture): void {
    this.held = false;
    this.call?.finish({
      reply: this.reply,
      substitute,
      ending: this.givenUp ? 'abandoned' : ending,
    });
  }
}

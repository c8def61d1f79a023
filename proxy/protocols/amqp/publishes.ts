import { AMQP_ERRORS } from '../../../wire/protocols/amqp';
import type { ReplyCapture } from '../../recording/tap';
import { wordsFor } from '../server-words';
import { AmqpCall, type AmqpConnection, type Answering } from './call';
import { describeMessage, readRefusal, replyOf, tieOf } from './evidence';
import { AmqpFields } from './fields';
import {
  type Acknowledgement,
  acknowledgementFrame,
  type AmqpFrame,
  closeFrame,
  readAcknowledgement,
  takeCovered,
} from './frames';
import type { AmqpMessage, Lane, MessageHandling } from './lane';

/** Without confirms, a broker can refuse a message only by closing its channel. */
const DEFAULT_ERROR = 'PRECONDITION_FAILED';

interface Unconfirmed {
  /** The number that the client knows it by. Null for a copy that the client did not send. */
  clientTag: number | null;
  call: AmqpCall | null;
  tie?: string;
  returned?: ReplyCapture;
}

/** What the publishes of a channel need of it. */
interface PublishingChannel {
  number: number;
  toBroker: Lane;
  toClient: Lane;
  /** Closes the channel at both ends. The client gets this frame. */
  closeWith(frame: Buffer): void;
}

/**
 * The publishes of one channel. With confirms, both ends number them from 1 without saying so.
 * After a message is withheld or sent twice their numbers differ, and confirms are translated.
 */
export class Publishes {
  readonly calls = new Set<AmqpCall>();
  confirming = false;
  private sentByClient = 0;
  private sentToBroker = 0;
  private translating = false;
  /** By the broker's number. */
  private readonly unconfirmed = new Map<number, Unconfirmed>();

  constructor(
    private readonly connection: AmqpConnection,
    private readonly channel: PublishingChannel,
  ) {}

  publish(frame: AmqpFrame): void {
    const fields = new AmqpFields(frame.payload);
    fields.short();
    const address = { exchange: fields.shortString(), routingKey: fields.shortString() };
    this.channel.toBroker.open(frame, (message) => {
      const described = this.connection.tap.settings && describeMessage(address, message);
      const call = AmqpCall.begin(this.connection, this.calls, described);
      if (call?.deliveries === 2) call.fired();
      if (this.confirming) return this.awaitConfirm(call, described?.head.ties?.[0]);
      const reply = call?.deliveries === 0 ? null : replyOf('SENT', 'success');
      return {
        copies: call?.deliveries ?? 1,
        afterwards: () => call?.conclude(reply, this.noConfirm()),
      };
    });
  }

  /** A mandatory message that no queue took comes back before its confirm. */
  return(frame: AmqpFrame): void {
    const refusal = readRefusal(new AmqpFields(frame.payload));
    this.channel.toClient.open(frame, (message) => {
      const publish = this.unconfirmedLike(message);
      if (publish) publish.returned = refusal;
      return { copies: 1 };
    });
  }

  confirm(frame: AmqpFrame): void {
    const confirm = readAcknowledgement(frame);
    const accepted = confirm.result === 'ACK';
    const reply = accepted ? replyOf('ACK', 'success') : replyOf('NACK', 'server-error');
    if (!this.translating) this.channel.toClient.send(frame.bytes);
    for (const [, { clientTag, call, returned }] of takeCovered(this.unconfirmed, confirm)) {
      if (clientTag === null) continue;
      const answering = this.confirmOf(clientTag, confirm.result);
      if (call) call.conclude(returned ?? reply, answering);
      else answering.pass?.();
    }
  }

  private awaitConfirm(call: AmqpCall | null, tie?: string): MessageHandling {
    const clientTag = ++this.sentByClient;
    const copies = call?.deliveries ?? 1;
    if (call?.answer) this.translating = true;
    if (copies === 0) {
      return {
        copies,
        afterwards: () => call?.conclude(null, this.confirmOf(clientTag, 'REJECT')),
      };
    }
    if (copies === 2) this.unconfirmed.set(++this.sentToBroker, { clientTag: null, call: null });
    this.unconfirmed.set(++this.sentToBroker, { clientTag, call, tie });
    return { copies };
  }

  private unconfirmedLike(message: AmqpMessage): Unconfirmed | undefined {
    const tie = tieOf(message);
    return [...this.unconfirmed.values()].find((each) => each.tie === tie && !each.returned);
  }

  private confirmOf(clientTag: number, result: Acknowledgement['result']): Answering {
    const { number, toClient } = this.channel;
    const frame = acknowledgementFrame(number, clientTag, result);
    return {
      pass: () => {
        if (this.translating) toClient.send(frame);
      },
      refuse: (code, report) => {
        if (code) return this.close(code, report);
        report(replyOf('NACK', 'server-error'));
        toClient.send(acknowledgementFrame(number, clientTag, 'REJECT'));
      },
      cut: (half) =>
        this.connection.cut('reset', half ? frame.subarray(0, frame.length >> 1) : undefined),
    };
  }

  private noConfirm(): Answering {
    return {
      refuse: (code, report) => this.close(code ?? DEFAULT_ERROR, report),
      cut: () => this.connection.cutWhenDrained(),
    };
  }

  /** §4.8: 320 and the codes from 500 close the connection, and the others the channel. */
  private close(name: string, report: (substitute: ReplyCapture) => void): void {
    const code = AMQP_ERRORS[name] ?? 541;
    const fatal = code === 320 || code >= 500;
    const text = `${name} - ${wordsFor('amqp', name)}`;
    report(replyOf(name, fatal ? 'server-error' : 'client-error', text));
    if (fatal) this.connection.cutWhenDrained(closeFrame(0, code, text));
    else this.channel.closeWith(closeFrame(this.channel.number, code, text));
  }
}

import { AmqpCall, type AmqpConnection, type Answering } from './call';
import { describeMessage, type MessageAddress, replyOf } from './evidence';
import { AmqpFields } from './fields';
import {
  type Acknowledgement,
  acknowledgementFrame,
  type AmqpFrame,
  methodFrame,
  METHODS,
  readAcknowledgement,
  takeCovered,
} from './frames';
import type { Lane } from './lane';

/** The broker sends a refused message again at once, so an outage would spin without this. */
const REFUSAL_PAUSE_MS = 100;

/** A consumer, or one `basic.get`. */
interface Subscription {
  queue: string;
  /** The broker forgets a message as it sends it, and expects no ack. */
  noAck: boolean;
  polled?: boolean;
}

/**
 * The deliveries of one channel, each a call from the broker that lasts until its ack. To deliver
 * one twice, its ack becomes a request to requeue it: the broker then does what it would have done
 * had the ack been lost, and no tag needs translating.
 */
export class Deliveries {
  readonly calls = new Set<AmqpCall>();
  private readonly consumers = new Map<string, Subscription>();
  /** Those that wait for the broker to name them. */
  private readonly unnamed: Subscription[] = [];
  private lastGet?: Subscription;
  /** By tag, all that the consumer has been given and has yet to acknowledge. */
  private readonly unacknowledged = new Map<number, { call: AmqpCall | null; queue: string }>();
  /** Since a fault, an ack of many messages is split, or it would cover the faulted one too. */
  private splitting = false;

  constructor(
    private readonly connection: AmqpConnection,
    private readonly channel: { number: number; toBroker: Lane; toClient: Lane },
  ) {}

  consume({ payload }: AmqpFrame): void {
    const fields = new AmqpFields(payload);
    fields.short();
    const queue = queueName(fields);
    const consumerTag = fields.shortString();
    const [, noAck = false, , noWait] = fields.bits();
    if (noWait) this.consumers.set(consumerTag, { queue, noAck });
    else this.unnamed.push({ queue, noAck });
  }

  consumeOk({ payload }: AmqpFrame): void {
    const subscription = this.unnamed.shift();
    if (subscription) this.consumers.set(new AmqpFields(payload).shortString(), subscription);
  }

  cancelOk({ payload }: AmqpFrame): void {
    this.consumers.delete(new AmqpFields(payload).shortString());
  }

  get({ payload }: AmqpFrame): void {
    const fields = new AmqpFields(payload);
    fields.short();
    this.lastGet = { queue: queueName(fields), noAck: fields.bits()[0] ?? false, polled: true };
  }

  /** For `basic.deliver` and `basic.get-ok`, which differ by the consumer's tag at the start. */
  deliver(frame: AmqpFrame): void {
    const fields = new AmqpFields(frame.payload);
    const subscription =
      frame.method === METHODS.getOk ? this.lastGet : this.consumers.get(fields.shortString());
    const tag = fields.longLong();
    fields.bits();
    const address = { exchange: fields.shortString(), routingKey: fields.shortString() };
    this.receive(frame, tag, address, subscription ?? { queue: address.routingKey, noAck: false });
  }

  acknowledge(frame: AmqpFrame): void {
    const acknowledgement = readAcknowledgement(frame);
    const covered = takeCovered(this.unacknowledged, acknowledgement);
    const asItCame = !this.splitting || covered.length === 0;
    if (asItCame) this.channel.toBroker.send(frame.bytes);
    for (const [tag, { call }] of covered) {
      const twice = call?.deliveries === 2 && call.answer !== null;
      if (twice) call.fired();
      const { result } = acknowledgement;
      // A broker may count a reject towards a delivery limit, and a nack not.
      const ownBytes = twice || acknowledgement.multiple ? undefined : frame.bytes;
      const answering = this.answering(tag, twice ? 'REQUEUE' : result, ownBytes);
      if (call) call.conclude(replyOf(result, classOf(result)), answering);
      else answering.pass?.();
    }
  }

  /** The queue of each message that an execution delivered, and that is yet to be acknowledged. */
  held(): string[] {
    return [...this.unacknowledged.values()].flatMap(({ call, queue }) => (call ? queue : []));
  }

  /** The consumer asks for all its unacknowledged messages again. */
  recover(): void {
    this.unacknowledged.clear();
    for (const call of this.calls) call.hurry();
    for (const call of this.calls) call.interrupt('reset', replyOf('REQUEUE', 'server-error'));
  }

  private receive(
    frame: AmqpFrame,
    tag: number,
    address: MessageAddress,
    subscription: Subscription,
  ): void {
    const { queue, noAck, polled } = subscription;
    this.channel.toClient.open(frame, (message) => {
      const described =
        this.connection.tap.settings && describeMessage({ ...address, queue }, message);
      // One `basic.get` cannot have two replies, and the broker no longer has the message.
      if (described && noAck && polled) described.head.streaming = true;
      const call = AmqpCall.begin(this.connection, this.calls, described);
      if (call) call.kept = !noAck;
      if (call?.answer) this.splitting = true;
      if (call?.deliveries === 0) {
        return {
          copies: 0,
          afterwards: () => call.conclude(null, this.withheld(tag, subscription)),
        };
      }
      if (noAck)
        return { copies: call?.deliveries ?? 1, afterwards: () => this.concludeAtOnce(call) };
      this.unacknowledged.set(tag, { call, queue });
      return { copies: 1 };
    });
  }

  private concludeAtOnce(call: AmqpCall | null): void {
    if (call?.deliveries === 2) call.fired();
    call?.conclude(replyOf('SENT', 'success'), {
      refuse: (_, report) => report(replyOf('REJECT', 'client-error')),
      cut: () => this.connection.cut('reset'),
    });
  }

  private answering(tag: number, result: Acknowledgement['result'], ownBytes?: Buffer): Answering {
    const { number, toBroker } = this.channel;
    return {
      pass: () => {
        if (this.splitting) toBroker.send(ownBytes ?? acknowledgementFrame(number, tag, result));
      },
      refuse: (_, report) => {
        report(replyOf('REQUEUE', 'server-error'));
        toBroker.send(acknowledgementFrame(number, tag, 'REQUEUE'));
      },
      cut: () => this.connection.cut('reset'),
    };
  }

  private withheld(tag: number, { noAck, polled }: Subscription): Answering {
    const { number, toClient } = this.channel;
    const answering = this.answering(tag, 'REQUEUE');
    const refuse: Answering['refuse'] = (code, report) => {
      if (polled) toClient.send(methodFrame(number, METHODS.getEmpty, Buffer.of(0)));
      if (noAck) return report(replyOf('REJECT', 'client-error'));
      setTimeout(() => answering.refuse(code, report), REFUSAL_PAUSE_MS).unref();
    };
    return { ...answering, refuse };
  }
}

/** An empty name stands for the queue last declared, which is how one with a made-up name is used. */
const queueName = (fields: AmqpFields): string => fields.shortString() || 'amq.gen-';

function classOf(result: Acknowledgement['result']): 'success' | 'client-error' | 'server-error' {
  if (result === 'ACK') return 'success';
  return result === 'REJECT' ? 'client-error' : 'server-error';
}

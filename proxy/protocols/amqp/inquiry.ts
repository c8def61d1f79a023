import type { Channel } from '../../transport/channel';
import { Flow } from '../ordered/flow';
import { AmqpFields } from './fields';
import { type AmqpFrame, closeFrame, methodFrame, METHODS, takeFrame } from './frames';

const ANSWER_LIMIT_MS = 4000;
const CHANNEL = 1;
const PASSIVE = 0b1;
const NO_ARGUMENTS = Buffer.alloc(4);

/**
 * Asks a broker how many messages wait in these queues, and throws away those in `empty`.
 * `login` is all that a client sent up to its `connection.open`, which is said again.
 */
export async function inquire(
  broker: Channel,
  login: Buffer[],
  queues: string[],
  empty: string[],
): Promise<Map<string, number>> {
  const flow = new Flow(broker, broker);
  broker.on('close', () => flow.discard());
  const limit = setTimeout(() => broker.reset(), ANSWER_LIMIT_MS);

  async function ask(bytes: Buffer): Promise<AmqpFrame> {
    flow.send(bytes);
    let frame = await takeFrame(flow);
    while (frame.method === undefined) frame = await takeFrame(flow);
    return frame;
  }
  const openChannel = (): Promise<AmqpFrame> =>
    ask(methodFrame(CHANNEL, METHODS.channelOpen, Buffer.of(0)));

  try {
    for (const step of login) await ask(step);
    await openChannel();
    const counts = new Map<string, number>();
    for (const queue of queues) {
      const answer = await ask(question(queue, empty.includes(queue)));
      if (answer.method !== METHODS.channelClose) counts.set(queue, countIn(answer));
      else {
        // The queue is gone, or belongs to one connection alone.
        flow.send(methodFrame(CHANNEL, METHODS.channelCloseOk));
        await openChannel();
      }
    }
    await ask(closeFrame(0, 200, ''));
    return counts;
  } finally {
    clearTimeout(limit);
    broker.destroy();
  }
}

function question(queue: string, empty: boolean): Buffer {
  const name = Buffer.from(queue);
  const fields = [Buffer.of(0, 0, name.length), name];
  return empty
    ? methodFrame(CHANNEL, METHODS.queuePurge, ...fields, Buffer.of(0))
    : methodFrame(CHANNEL, METHODS.queueDeclare, ...fields, Buffer.of(PASSIVE), NO_ARGUMENTS);
}

/** None are left after a purge. */
function countIn({ method, payload }: AmqpFrame): number {
  if (method === METHODS.queuePurgeOk) return 0;
  const fields = new AmqpFields(payload);
  fields.shortString();
  return fields.take(4).readUInt32BE();
}

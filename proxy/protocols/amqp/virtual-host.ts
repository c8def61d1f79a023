import type { BrokerQueues, QueuedMessages } from '../../recording/tap';
import type { Link } from '../protocol';
import { AmqpFields } from './fields';
import { type AmqpFrame, METHODS } from './frames';
import { inquire } from './inquiry';

const MOST_QUEUES = 500;

/**
 * The queues that a service has used in one virtual host of a broker. AMQP cannot list queues, so
 * their names are learned in passing, and counted under the service's own login.
 */
export class VirtualHost implements BrokerQueues {
  /** For each open connection: the queue of every message that it has yet to acknowledge. */
  readonly holders = new Set<() => string[]>();
  /** False for a queue that goes with its consumer, and so holds no lasting work. */
  private readonly lasting = new Map<string, boolean>();
  private access?: { link: Link; login: Buffer[] };

  constructor(private readonly name: string) {}

  /** The broker has accepted this login. */
  reachBy(link: Link, login: Buffer[]): void {
    this.access = { link, login };
  }

  /** Learns from a client's frame, if it names a queue. */
  notice({ method, payload }: AmqpFrame): void {
    const declares = method === METHODS.queueDeclare;
    if (!declares && method !== METHODS.consume && method !== METHODS.get) return;
    const fields = new AmqpFields(payload);
    fields.short();
    const queue = fields.shortString();
    if (queue === '' || queue.startsWith('amq.') || this.lasting.size >= MOST_QUEUES) return;
    const [passive = true, , exclusive, autoDelete] = declares ? fields.bits() : [];
    if (!passive) this.lasting.set(queue, !exclusive && !autoDelete);
    else if (!this.lasting.has(queue)) this.lasting.set(queue, true);
  }

  async count(empty: string[]): Promise<QueuedMessages[]> {
    const queues = [...this.lasting].flatMap(([queue, lasts]) => (lasts ? queue : []));
    const ready = await this.ask(
      queues,
      queues.filter((queue) => empty.includes(this.shown(queue))),
    );
    const held = [...this.holders].flatMap((holder) => holder());
    return queues.map((queue) => ({
      queue: this.shown(queue),
      ready: ready.get(queue) ?? 0,
      unacknowledged: held.filter((each) => each === queue).length,
    }));
  }

  private shown(queue: string): string {
    return this.name === '/' ? queue : `${this.name}/${queue}`;
  }

  private async ask(queues: string[], empty: string[]): Promise<Map<string, number>> {
    if (!this.access || queues.length === 0) return new Map();
    const { link, login } = this.access;
    try {
      return await inquire(await link.redial(), login, queues, empty);
    } catch {
      link.tap.passThrough('queues that could not be counted or emptied');
      return new Map();
    }
  }
}

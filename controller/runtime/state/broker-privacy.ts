import type { Stack } from '../../../wire/stack';

/** RabbitMQ runs in Erlang's machine. */
const isBrokerProgram = (program: string): boolean => /^(beam(\.smp)?|lavinmq)$/.test(program);

/** Tells the brokers that are Heckler's private copies from those that may hold somebody's work. */
export class BrokerPrivacy {
  private readonly isPrivate = new Map<string, boolean>();

  constructor(
    private readonly stack: Stack,
    private readonly say: (sentence: string) => void,
  ) {}

  async privateAmong(brokers: string[]): Promise<string[]> {
    for (const broker of brokers) {
      if (this.isPrivate.has(broker)) continue;
      const why = await this.whyShared(broker);
      this.isPrivate.set(broker, why === null);
      if (why) this.say(`The queues of ${broker} are not emptied, because ${why}.`);
    }
    return brokers.filter((broker) => this.isPrivate.get(broker));
  }

  private async whyShared(broker: string): Promise<string | null> {
    const sites = await this.stack.storeSites(isBrokerProgram);
    const site = sites.find(({ service }) => service === broker);
    if (!site?.programs.some(isBrokerProgram)) return 'it may only lead to a broker elsewhere';
    const folder = site.env.RABBITMQ_MNESIA_DIR ?? site.env.RABBITMQ_MNESIA_BASE;
    const usual = this.stack.kind === 'compose' ? ['/var/lib/rabbitmq', '/bitnami'] : null;
    return site.whyShared(folder ? [folder] : usual);
  }
}

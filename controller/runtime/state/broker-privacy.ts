import { whyBrokerShared } from '../../../state';
import type { Stack } from '../../../wire/stack';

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
    const sites = await this.stack.storeSites(() => true);
    const site = sites.find(({ service }) => service === broker);
    return whyBrokerShared(site, this.stack.kind === 'compose');
  }
}

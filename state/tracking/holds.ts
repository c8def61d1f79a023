import { setTimeout as sleep } from 'node:timers/promises';
import type { Hold } from '../store';

/** A worker's poll has let go by then. MySQL also renews its list only after a pause of 100 ms. */
const SECOND_LOOK_MS = 150;

/** The transactions and locks that sessions have kept, though the app has come to rest. */
export class Holds {
  /** What `unusual` last found. */
  latest: string[] = [];
  /** The nouns of those that the app has when all is well, as a leader has its lock. */
  private readonly usual = new Set<string>();

  constructor(private readonly list: () => Promise<Hold[]>) {}

  async unusual(): Promise<string[]> {
    const first = (await this.list()).filter(({ noun }) => !this.usual.has(noun));
    if (first.length === 0) return (this.latest = []);
    await sleep(SECOND_LOOK_MS);
    const still = new Set((await this.list()).map(({ id }) => id));
    return (this.latest = first.filter(({ id }) => still.has(id)).map(({ noun }) => noun));
  }

  async acceptAsUsual(): Promise<void> {
    for (const noun of await this.unusual()) this.usual.add(noun);
    this.latest = [];
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../wire/errors';
import type { QueueCount, QueueName } from '../../../wire/queue-count';
import type { Stack } from '../../../wire/stack';
import { groupBy } from '../../model/group';
import type { Recording } from '../../model/recording';
import type { Sidecars } from '../sidecars/sidecars';
import { BrokerPrivacy } from './broker-privacy';

/** A message that is only passing through its queue is gone by then. */
const SECOND_LOOK_MS = 100;

export type PendingWork = NonNullable<Recording['pendingWork']>;
type QueueView = QueueCount & { sidecar: string };

const keyOf = ({ broker, queue }: Pick<QueueCount, 'broker' | 'queue'>): string =>
  JSON.stringify([broker, queue]);

/** The queues of the stack's brokers: what an execution leaves in them, and their emptying. */
export class Queues {
  /** Those that held something when last seen. Null before the first look. */
  private latest: QueueView[] | null = null;
  /** Those that held messages before the first execution, which are the app's own and stay. */
  private seeded?: string[];
  private atStart = new Map<string, number>();
  private readonly privacy: BrokerPrivacy;

  constructor(
    private readonly stack: Stack,
    private readonly sidecars: Sidecars,
    say: (sentence: string) => void,
  ) {
    this.privacy = new BrokerPrivacy(stack, say);
  }

  /** Call this once the sidecars are armed. What is queued now is not the execution's doing. */
  async noteStart(): Promise<void> {
    const work = this.latest?.length === 0 ? [] : await this.look();
    this.atStart = new Map(work.map((each) => [keyOf(each), each.count]));
    this.seeded ??= work.map(keyOf);
  }

  async leftOver(): Promise<PendingWork> {
    const first = this.addedSinceStart(await this.look()).map(keyOf);
    if (first.length === 0) return [];
    await sleep(SECOND_LOOK_MS);
    const second = this.addedSinceStart(await this.look());
    return second.filter((each) => first.includes(keyOf(each)));
  }

  /** Throws away what the execution left. Resolves to the troubles, if that fails. */
  async empty(): Promise<string[]> {
    try {
      const left = (this.latest ?? []).filter((each) => !this.seeded?.includes(keyOf(each)));
      const ours = await this.privacy.privateAmong(left.map(({ broker }) => broker));
      await this.discard(left.filter(({ broker }) => ours.includes(broker)));
      return [];
    } catch (error) {
      return [`The queues could not be emptied: ${messageOf(error)}`];
    }
  }

  /** A consumer lets go of a message that it has not acknowledged only by dying. */
  private async discard(left: QueueView[]): Promise<void> {
    if (left.length === 0) return;
    const holding = left.filter(({ unacknowledged }) => unacknowledged > 0);
    const holders = [...new Set(holding.map(({ sidecar }) => sidecar))];
    await Promise.all(holders.map((sidecar) => this.stack.kill(sidecar)));
    // The broker takes a dead consumer's messages back a moment later.
    if (holders.length > 0) await sleep(2 * SECOND_LOOK_MS);
    await this.look(left.map(({ broker, queue }) => ({ broker, queue })));
    await Promise.all(holders.map((sidecar) => this.stack.startAgain(sidecar)));
  }

  private addedSinceStart(work: PendingWork): PendingWork {
    return work
      .map((each) => ({ ...each, count: each.count - (this.atStart.get(keyOf(each)) ?? 0) }))
      .filter(({ count }) => count > 0);
  }

  /** Every sidecar sees the same waiting messages, but only its own unacknowledged ones. */
  private async look(empty: QueueName[] = []): Promise<PendingWork> {
    const counts = await this.sidecars.queues(empty);
    this.latest = counts.filter(({ ready, unacknowledged }) => ready + unacknowledged > 0);
    return [...groupBy(this.latest, keyOf).values()].map((views) => {
      const [{ broker, queue }] = views;
      const ready = Math.max(...views.map((view) => view.ready));
      const held = views.reduce((sum, view) => sum + view.unacknowledged, 0);
      return { broker, queue, count: ready + held };
    });
  }
}

// A call names no cause, so two pieces of work in one service at once could be told apart only by
// chance. Deliveries and callbacks therefore take turns. Each wait is short and bounded: the work
// in the way may itself be waiting for the newcomer.
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from '../recording/clock';
import type { Cause } from './cause';
import type { Causes } from './causes';

const LOOK_EVERY_MS = 5;
const LONGEST_WAIT_MS = 1500;
const LONGEST_WAIT_OF_TEST_MS = 500;
/** For all requests together, from the start of a turn: services give each other little time. */
const LONGEST_WAIT_OF_SERVICE_MS = 200;
const LONGEST_WAIT_FOR_REQUEST_MS = 150;
/** What a handler sends without waiting, as a message or a mail, may leave just after its answer. */
const LAST_CALLS_MS = 20;
/** A test that queues more than this would take too long with one at a time. */
const MOST_TURNS = 32;

export class Turns {
  private queue: Promise<void> = Promise.resolve();
  private taken = 0;
  private latestTurnAt = -Infinity;

  constructor(
    private readonly causes: Causes,
    private readonly settleMs: number,
  ) {}

  /** For a delivery, or for the callback with this key. They go in the order of asking. */
  forLateWork(key = ''): Promise<void> {
    if (++this.taken > MOST_TURNS) return Promise.resolve();
    const askedAt = now();
    const mustWait = (): boolean =>
      this.hasLateWork(key) ||
      (now() - askedAt < LONGEST_WAIT_FOR_REQUEST_MS && this.causes.hasRequestInFlight());
    // The pause lets the one before begin, which it does only after its promise has resolved.
    const before = this.queue.then(() => sleep(0));
    return (this.queue = before.then(async () => {
      await waitWhile(mustWait, askedAt + LONGEST_WAIT_MS);
      this.latestTurnAt = now();
    }));
  }

  /** For a request of the test's. Usually null. */
  forEntry(): Promise<void> | null {
    if (!this.hasLateWork()) return null;
    return waitWhile(() => this.hasLateWork(), now() + LONGEST_WAIT_OF_TEST_MS);
  }

  /** For a request with this key that another service sends on, as a gateway does. Usually null. */
  forOnward(key: string): Promise<void> | null {
    const deadline = this.latestTurnAt + LONGEST_WAIT_OF_SERVICE_MS;
    if (now() >= deadline || !this.hasLateWork(key)) return null;
    return waitWhile(() => this.hasLateWork(key), deadline);
  }

  private hasLateWork(newcomer = ''): boolean {
    const { unmarkedLate } = this.causes;
    if (unmarkedLate.activeWithin(this.settleMs)) return true;
    const awaitsNewcomer = ({ key, children }: Cause): boolean =>
      children.inFlight > 0 && newcomer.startsWith(`${key}/`);
    return this.causes.candidates().some((cause) => isAtWork(cause) && !awaitsNewcomer(cause));
  }
}

function isAtWork({ late, givesWay, isDormant, deliveries, children, enteredAt }: Cause): boolean {
  if (!late || givesWay) return false;
  if (now() - deliveries.endedAt < LAST_CALLS_MS) return true;
  if (isDormant) return false;
  if (deliveries.inFlight + children.inFlight > 0) return true;
  // An answer that came after its calls marks the end. Some consumers answer first, then work.
  const workedFirst = children.endedAt > enteredAt && children.endedAt <= deliveries.endedAt;
  return !workedFirst;
}

export async function waitWhile(condition: () => boolean, deadline: number): Promise<void> {
  while (condition() && now() < deadline) await sleep(LOOK_EVERY_MS);
}

// One sidecar's part in forcing an order. The call that waits and the work that it waits for may be
// at different sidecars, so they signal to each other.
//
//   race       first request ─▶ held ── first-held ──▶ second request ── second-ended ──▶ goes on
//   overtaken  held ── giving-way ──▶ the passing work runs ──▶ going-on
import { setTimeout as sleep } from 'node:timers/promises';
import type { OrderHold, OrderSignal, SecondTiming } from '../../wire/order';
import { traitsOf } from '../../wire/protocols';
import type { TestRequest } from '../../wire/test-exchange';
import { now } from '../recording/clock';
import type { LiveSet } from '../recording/live-set';
import type { TrackedCall } from '../recording/tracked-call';
import type { Leads } from './leads';
import { waitWhile } from './turns';

/** A statement that could be waiting for the held request, and has taken this long, is. */
const BLOCKED_AFTER_MS = 200;
const CONTROLLER_LIMIT_MS = 10_000;
const LOCKING_READ = /\bfor (no key |key )?(update|share)\b|\block in\b/i;

export class Ordering {
  private readonly heard = new Set<OrderSignal>();
  private isOver = false;
  /** From the controller. */
  otherRequest?: TestRequest;

  constructor(
    private readonly open: LiveSet<TrackedCall>,
    private readonly leads: Leads,
    private readonly send: (signal: OrderSignal) => void,
  ) {}

  /** Some call in the stack is held for other work to pass it. */
  get isGivingWay(): boolean {
    return this.heard.has('giving-way') && !this.heard.has('going-on') && !this.isOver;
  }

  hear(signal: OrderSignal): void {
    this.heard.add(signal);
  }

  tell(signal: OrderSignal): void {
    this.hear(signal);
    this.send(signal);
  }

  end(): void {
    this.isOver = true;
  }

  /** Resolves to false if the first request was answered without ever being held. */
  async isSecondDue(timing: SecondTiming, sendFirst: () => Promise<unknown>): Promise<boolean> {
    if (timing === 'before') return true;
    const first = sendFirst();
    if (timing === 'answered') await first;
    if (timing !== 'held') return !this.isOver;
    let isAnswered = false;
    void first.then(() => (isAnswered = true));
    await this.waitWhile(() => !isAnswered && !this.heard.has('first-held'));
    return !isAnswered && !this.isOver;
  }

  async awaitOtherRequest(): Promise<TestRequest | undefined> {
    await this.waitWhile(() => !this.otherRequest, now() + CONTROLLER_LIMIT_MS);
    return this.otherRequest;
  }

  /** Resolves when the held call may go on. */
  async hold(call: TrackedCall, { limitMs, passing, lingerMs = 0 }: OrderHold): Promise<void> {
    const since = now();
    if (!passing) {
      this.tell('first-held');
      const isRunning = (): boolean =>
        !this.heard.has('second-ended') && !this.isSecondBlocked(call, since);
      return this.waitWhile(isRunning, since + limitMs);
    }
    this.tell('giving-way');
    const hasRun = (target: string): boolean =>
      this.leads.all.some((lead) => lead.target === target && lead.endedAt !== undefined);
    await this.waitWhile(() => !passing.every(hasRun), since + limitMs);
    await sleep(Math.max(0, Math.min(lingerMs, since + limitMs - now())));
    this.tell('going-on');
  }

  whileGivingWay(): Promise<void> {
    return this.waitWhile(() => this.isGivingWay);
  }

  /** It waits for a lock of the held transaction, or behind the held reply on a shared connection. */
  private isSecondBlocked(held: TrackedCall, since: number): boolean {
    const { to, transaction } = held.opening ?? {};
    return this.open.list().some(({ opening, connection }) => {
      if (!opening || opening.to !== to || traitsOf(opening.protocol).servesCustomers) return false;
      if (opening.startedAt < since || now() - opening.startedAt < BLOCKED_AFTER_MS) return false;
      const takesLock = opening.write || LOCKING_READ.test(opening.operation);
      return connection === held.connection || (transaction !== undefined && takesLock);
    });
  }

  private waitWhile(condition: () => boolean, deadline = Infinity): Promise<void> {
    return waitWhile(() => !this.isOver && condition(), deadline);
  }
}

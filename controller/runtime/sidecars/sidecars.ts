import { setTimeout as sleep } from 'node:timers/promises';
import { type Arming, ENTRY_WAIT_LIMIT_MS } from '../../../wire/arming';
import type { Activity, Bus, Notice, Status } from '../../../wire/bus';
import { INTERLUDE, type SentClues } from '../../../wire/late-work';
import { type LateLessons, NO_LATE_LESSONS, type Trail } from '../../model/late-work';
import type { QueueCount, QueueName } from '../../../wire/queue-count';
import type { Traffic } from '../../model/recording';
import { ClueLog, type Hasten } from './clue-log';
import { type Due, LateWait } from './late-wait';
import { Rounds, Silence } from './rounds';
import { tooManyCalls, TrafficLog } from './traffic-log';

const BUSY_POLL_MS = 10;
const LONGEST_BUSY_POLL_MS = 100;
const LATE_POLL_MS = 40;
/** While no sidecar has anything to tell. Each poll wakes them all. */
const SILENT_POLL_MS = 400;

/** Calls in flight get this long after the test, where the traffic may never stop. */
const DRAIN_LIMIT_MS = 5000;

export const LEASE_MS = 10_000;
const RENEWAL_MS = 1000;

interface Armed {
  arming: Arming;
  log: TrafficLog;
  late: LateWait;
  renewal: NodeJS.Timeout;
}

interface Patience {
  holdsEnd?: number;
  due?: Due;
  hasten?: Hasten;
  isBetweenRequests?: boolean;
}

/**
 * The controller's end of the bus: all the sidecars of one stack, spoken to as one.
 *
 *     idle ── arm ──▶ armed ── (the test runs, then settle) ── disarm ──▶ idle
 */
export class Sidecars {
  /** A fault wants the service behind this sidecar killed. */
  onCrash?: (sidecar: string) => void;
  private armed: Armed | null = null;
  private interlude = new ClueLog();
  /** Counts what the sidecars have told of executions, unasked. */
  private news = 0;
  private onOverflow?: (sidecar: string) => void;

  private constructor(
    private readonly bus: Bus,
    private readonly rounds: Rounds,
  ) {}

  static async connect(bus: Bus, ids: string[], signal: AbortSignal): Promise<Sidecars> {
    const sidecars = new Sidecars(bus, new Rounds(bus, ids, signal));
    await bus.subscribe('notices', (notice) => sidecars.receive(notice));
    await bus.subscribe('clues', (sent) => sidecars.hear(sent));
    return sidecars;
  }

  /** The service at each address. */
  async addresses(): Promise<Record<string, string>> {
    const statuses = this.rounds.justAnswered ?? (await this.poll());
    return Object.fromEntries(
      statuses.flatMap(({ service, addresses }) => addresses.map((address) => [address, service])),
    );
  }

  /** Resolves once every sidecar has the plan. */
  async arm(arming: Arming, lessons: LateLessons = NO_LATE_LESSONS): Promise<void> {
    const renew = (): void => this.bus.publish('orders', { type: 'poll', round: 'lease' });
    const renewal = setInterval(renew, RENEWAL_MS).unref();
    const log = new TrafficLog(arming.execution);
    const late = new LateWait(log, arming, lessons);
    this.armed = { arming, log, late, renewal };
    await this.rounds.ask({ type: 'arm', arming });
  }

  /** Gives up on `work` as soon as a sidecar has seen more calls than it can record. */
  withinCallLimit<T>(work: Promise<T>): Promise<T> {
    const overflow = new Promise<never>((_resolve, reject) => {
      this.onOverflow = (sidecar) => reject(tooManyCalls(sidecar));
    });
    return Promise.race([work, overflow]);
  }

  shortenHolds(holdLimitMs: number): void {
    this.bus.publish('orders', { type: 'shorten', holdLimitMs });
  }

  async confirmKill(sidecar: string): Promise<void> {
    await this.rounds.ask({ type: 'killed', sidecar });
  }

  noteFailedTest(): void {
    this.armed?.late.noteFailedTest();
  }

  noteRestart(): void {
    this.armed?.late.clues.noteRestart();
  }

  /** What each sidecar sees in the queues of the stack's brokers, after emptying some. */
  async queues(empty: QueueName[]): Promise<(QueueCount & { sidecar: string })[]> {
    if (this.rounds.justAnswered?.every(({ knowsBroker }) => !knowsBroker)) return [];
    const statuses = await this.rounds.ask({ type: 'queues', empty });
    return statuses.flatMap(({ sidecar, queues = [] }) => queues.map((it) => ({ ...it, sidecar })));
  }

  /** The targets whose faults have fired, once the work under way has had its chance to settle. */
  async fired(): Promise<string[]> {
    await this.quiet('marked', ENTRY_WAIT_LIMIT_MS);
    return (await this.poll()).flatMap(({ fired }) => fired);
  }

  /**
   * Waits, after the test, for the calls still in flight and then for the settle window. Where the
   * healthy app is known to come to rest, a slow recovery may take as long as the hold limit.
   * Late work that is known to be due is waited for besides. Resolves to whether the app did come
   * to rest.
   */
  async settle(comesToRest: boolean, hasten?: Hasten): Promise<boolean> {
    const { armed } = this;
    if (!armed) return true;
    await this.poll();
    armed.log.markTestEnd();

    const { holdLimitMs, settleMs, targets } = armed.arming;
    const faults = targets.filter(({ fault }) => fault).length;
    const holdsEnd = performance.now() + holdLimitMs * faults;
    const limitMs = Math.max(DRAIN_LIMIT_MS, comesToRest ? holdLimitMs : 0);
    return this.quiet('marked', limitMs + settleMs, {
      holdsEnd,
      due: armed.late.afterTest(),
      hasten,
    });
  }

  /** Ends the execution on every sidecar that can be reached. Any other lets its lease run out. */
  async disarm(): Promise<Traffic> {
    if (!this.armed)
      return { records: [], outlivedTest: new Set(), sightings: [], blindSpots: [], troubles: [] };
    const { log, late, renewal } = this.armed;
    clearInterval(renewal);
    try {
      const traffic = log.close(await this.rounds.ask({ type: 'disarm' }));
      return late.completed(traffic);
    } catch (error) {
      if (!(error instanceof Silence)) throw error;
      return { ...log.close([]), troubles: [error.message] };
    } finally {
      this.armed = null;
    }
  }

  /** What has happened outside any execution since this was last asked. */
  takeInterlude(): Trail {
    const { trail } = this.interlude;
    this.interlude = new ClueLog();
    return trail;
  }

  private receive(notice: Notice): void {
    if (notice.type === 'status') return this.rounds.receive(notice);
    const { armed } = this;
    if (notice.execution !== armed?.arming.execution) return;
    this.news++;
    if (notice.type === 'crash') return this.onCrash?.(notice.sidecar);
    if (notice.type === 'calls') armed.log.add(notice.sidecar, notice.calls);
    else if (notice.type === 'overflow') this.onOverflow?.(notice.sidecar);
    else if (notice.type === 'waiting')
      this.admitWhenQuiet(notice.ticket, notice.marked ? 'unmarked' : 'marked');
  }

  private hear({ execution, clues }: SentClues): void {
    this.news++;
    for (const clue of clues) {
      if (execution === INTERLUDE) this.interlude.add(clue);
      else if (execution === this.armed?.arming.execution) this.armed.late.clues.add(clue);
    }
  }

  /** Lets a waiting entry request in once the other kind of work has settled. */
  private admitWhenQuiet(ticket: string, otherWork: 'marked' | 'unmarked'): void {
    const due = this.armed?.late.beforeRequest();
    this.quiet(otherWork, ENTRY_WAIT_LIMIT_MS, { due, isBetweenRequests: true }).then(
      () => this.bus.publish('orders', { type: 'admit', ticket }),
      // If the bus fails, the sidecar's own limit ends the wait.
      () => undefined,
    );
  }

  /**
   * Waits until one kind of work has been over for the settle window, and resolves to whether that
   * came within `limitMs`. Until `holdsEnd`, a call that a fault holds starts the limit afresh, and
   * so does work that is `due`.
   */
  private async quiet(
    kind: 'marked' | 'unmarked',
    limitMs: number,
    { holdsEnd = 0, due, hasten, isBetweenRequests }: Patience = {},
  ): Promise<boolean> {
    const { armed } = this;
    if (!armed) return false;
    let deadline = performance.now() + limitMs;
    while (this.armed === armed && performance.now() < deadline) {
      const [lateBefore, newsBefore] = [armed.late.clues.lateCount, this.news];
      const statuses = await this.poll();
      const settleMs = isBetweenRequests
        ? armed.late.settleMsBetween(statuses)
        : armed.arming.settleMs;
      const waits = statuses.map((status) => timeToSettle(status[kind], settleMs));
      // A late call that began during the round is no longer due, and may be in no status yet.
      if (armed.late.clues.lateCount !== lateBefore) waits.push(BUSY_POLL_MS);
      const remaining = Math.max(...waits);
      // No sooner, since a job that cancels an unpaid order must not overtake the payment.
      if (hasten && remaining <= 0) await armed.late.clues.hastenDelayed(hasten);
      const dueMs = due?.(statuses, remaining <= 0) ?? 0;
      if (remaining <= 0 && dueMs <= 0) return true;

      const isHeld = statuses.some(({ holding }) => holding > 0);
      const goesOn = dueMs > 0 || (isHeld && performance.now() < holdsEnd);
      if (goesOn) deadline = performance.now() + limitMs;
      if (remaining > 0) await sleep(Math.min(Math.ceil(remaining), limitMs));
      else await this.awaitNews(newsBefore, Math.min(dueMs, SILENT_POLL_MS, limitMs));
    }
    return false;
  }

  private async awaitNews(known: number, limitMs: number): Promise<void> {
    const until = performance.now() + limitMs;
    do await sleep(Math.ceil(Math.min(Math.max(0, until - performance.now()), LATE_POLL_MS)));
    while (this.news === known && performance.now() < until);
  }

  private poll(): Promise<Status[]> {
    return this.rounds.ask({ type: 'poll' });
  }
}

function timeToSettle({ inFlight, quietMs }: Activity, settleMs: number): number {
  // Each poll wakes every sidecar, and work in flight has its whole window still to come.
  if (inFlight > 0) return Math.max(BUSY_POLL_MS, Math.min(settleMs, LONGEST_BUSY_POLL_MS));
  return quietMs === null ? 0 : settleMs - quietMs;
}

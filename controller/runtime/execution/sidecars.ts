import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Arming, CALL_LIMIT, ENTRY_WAIT_LIMIT_MS } from '../../../wire/arming';
import type { Activity, Bus, Notice, Status } from '../../../wire/bus';
import type { CallRecord } from '../../../wire/call';
import type { Traffic } from '../../model/recording';

/** How long a sidecar may take to answer, and how often the question is repeated meanwhile. */
const ANSWER_LIMIT_MS = 8000;
const REPEAT_MS = 500;
const BUSY_POLL_MS = 10;

/** Calls in flight get this long after the test, where the traffic may never stop. */
const DRAIN_LIMIT_MS = 5000;

export const LEASE_MS = 10_000;
const RENEWAL_MS = 1000;

/** A sidecar or the bus did not answer. */
export class Silence extends Error {}

interface Armed {
  arming: Arming;
  records: Map<string, CallRecord[]>;
  renewal: NodeJS.Timeout;
  /** How many records each sidecar had sent when the test ended. */
  atTestEnd?: Map<string, number>;
}

/** The controller's end of the bus: all the sidecars of one stack, spoken to as one. */
export class Sidecars {
  private readonly rounds = new Map<string, (status: Status) => void>();
  private armed: Armed | null = null;

  private constructor(
    private readonly bus: Bus,
    private readonly ids: string[],
    private readonly signal: AbortSignal,
  ) {}

  static async connect(bus: Bus, ids: string[], signal: AbortSignal): Promise<Sidecars> {
    const sidecars = new Sidecars(bus, ids, signal);
    await bus.subscribe('notices', (notice) => sidecars.receive(notice));
    return sidecars;
  }

  /** The service at each address. */
  async addresses(): Promise<Record<string, string>> {
    const statuses = await this.poll();
    return Object.fromEntries(
      statuses.flatMap(({ service, addresses }) => addresses.map((address) => [address, service])),
    );
  }

  /** Resolves once every sidecar has the plan. */
  async arm(arming: Arming): Promise<void> {
    const renew = (): void => this.bus.publish('orders', { type: 'poll', round: 'lease' });
    this.armed = { arming, records: new Map(), renewal: setInterval(renew, RENEWAL_MS).unref() };
    await this.ask((round) => this.bus.publish('orders', { type: 'arm', round, arming }), false);
  }

  /** The targets whose faults have fired, once the work under way has had its chance to settle. */
  async fired(): Promise<string[]> {
    await this.quiet('marked', ENTRY_WAIT_LIMIT_MS);
    return (await this.poll()).flatMap(({ fired }) => fired);
  }

  /**
   * Waits, after the test, for the calls still in flight and then for the settle window. Where the
   * healthy app is known to come to rest, a slow recovery may take as long as the hold limit.
   * Resolves to whether the app did come to rest.
   */
  async settle(comesToRest: boolean): Promise<boolean> {
    const { armed } = this;
    if (!armed) return true;
    await this.poll();
    armed.atTestEnd = new Map(
      [...armed.records].map(([sidecar, records]) => [sidecar, records.length]),
    );
    const { holdLimitMs, settleMs, targets } = armed.arming;
    const holdsEnd = performance.now() + holdLimitMs * targets.filter(({ fault }) => fault).length;
    const limitMs = Math.max(DRAIN_LIMIT_MS, comesToRest ? holdLimitMs : 0);
    return this.quiet('marked', limitMs + settleMs, holdsEnd);
  }

  /** Ends the execution on every sidecar that can be reached. Any other lets its lease run out. */
  async disarm(): Promise<Traffic> {
    const { armed } = this;
    const traffic: Traffic = {
      records: [],
      outlivedTest: new Set(),
      sightings: [],
      blindSpots: [],
      troubles: [],
    };
    if (!armed) return traffic;
    clearInterval(armed.renewal);
    try {
      const statuses = await this.ask(
        (round) => this.bus.publish('orders', { type: 'disarm', round }),
        false,
      );
      for (const status of statuses) account(traffic, status, armed);
    } catch (error) {
      if (!(error instanceof Silence)) throw error;
      traffic.troubles.push(error.message);
    } finally {
      this.armed = null;
    }
    for (const [sidecar, records] of armed.records) {
      traffic.records = traffic.records.concat(records);
      for (const { key } of records.slice(armed.atTestEnd?.get(sidecar) ?? 0))
        traffic.outlivedTest.add(key);
    }
    return traffic;
  }

  private receive(notice: Notice): void {
    if (notice.type === 'status') return this.rounds.get(notice.round)?.(notice);
    const { armed } = this;
    if (notice.execution !== armed?.arming.execution) return;
    if (notice.type === 'calls') {
      if (!armed.records.get(notice.sidecar)?.push(...notice.calls))
        armed.records.set(notice.sidecar, notice.calls);
      return;
    }
    // If the bus fails, the sidecar's own limit ends the wait.
    this.quiet(notice.marked ? 'unmarked' : 'marked', ENTRY_WAIT_LIMIT_MS).then(
      () => this.bus.publish('orders', { type: 'admit', ticket: notice.ticket }),
      () => undefined,
    );
  }

  /** Whether one kind of work was over for the settle window before `limitMs` passed with no hold. */
  private async quiet(
    kind: 'marked' | 'unmarked',
    limitMs: number,
    holdsEnd = 0,
  ): Promise<boolean> {
    const { armed } = this;
    for (
      let deadline = performance.now() + limitMs;
      armed && this.armed === armed && performance.now() < deadline;
    ) {
      const statuses = await this.poll();
      const remaining = Math.max(
        ...statuses.map((status) => timeToSettle(status[kind], armed.arming.settleMs)),
      );
      if (remaining <= 0) return true;
      if (performance.now() < holdsEnd && statuses.some(({ holding }) => holding > 0))
        deadline = performance.now() + limitMs;
      await sleep(Math.min(Math.ceil(remaining), limitMs));
    }
    return false;
  }

  private poll(): Promise<Status[]> {
    return this.ask((round) => this.bus.publish('orders', { type: 'poll', round }), true);
  }

  /** Only a poll is safe to repeat; it is, because a sidecar may still be joining the bus. */
  private ask(send: (round: string) => void, repeat: boolean): Promise<Status[]> {
    const round = randomUUID();
    const answers = new Map<string, Status>();
    return new Promise((resolve, reject) => {
      const end = (error?: unknown): void => {
        clearTimeout(limit);
        clearInterval(repetition);
        this.rounds.delete(round);
        this.signal.removeEventListener('abort', abort);
        if (error) reject(error);
        else resolve([...answers.values()]);
      };
      const abort = (): void => end(this.signal.reason);
      const limit = setTimeout(() => {
        const silent = this.ids.filter((id) => !answers.has(id));
        end(
          new Silence(
            answers.size > 0
              ? `The sidecar of ${silent.join(', ')} did not answer.`
              : 'No sidecar answered on the bus.',
          ),
        );
      }, ANSWER_LIMIT_MS);
      const repetition = repeat ? setInterval(() => send(round), REPEAT_MS) : undefined;
      this.rounds.set(round, (status) => {
        if (this.ids.includes(status.sidecar)) answers.set(status.sidecar, status);
        if (answers.size === this.ids.length) end();
      });
      this.signal.addEventListener('abort', abort);
      send(round);
      if (this.signal.aborted) abort();
      else if (this.ids.length === 0) end();
    });
  }
}

function timeToSettle({ inFlight, quietMs }: Activity, settleMs: number): number {
  if (inFlight > 0) return BUSY_POLL_MS;
  return quietMs === null ? 0 : settleMs - quietMs;
}

function account(
  traffic: Traffic,
  { sidecar, service, tally }: Status,
  { arming, records }: Armed,
): void {
  if (tally?.execution !== arming.execution) {
    traffic.troubles.push(
      `The sidecar of ${service} lost the plan: it restarted, or could not reach the bus.`,
    );
    return;
  }
  if (tally.recorded !== (records.get(sidecar)?.length ?? 0))
    traffic.troubles.push(`Some of the calls of ${service} were lost on the bus.`);
  if (tally.recorded + tally.dropped > CALL_LIMIT)
    traffic.troubles.push(
      `${service} made more than ${CALL_LIMIT} calls, the most that one execution can hold.`,
    );
  else if (tally.dropped > 0)
    traffic.troubles.push(`The sidecar of ${service} could not record some of its calls.`);
  traffic.sightings.push(...tally.sightings);
  traffic.blindSpots.push(...tally.blindSpots);
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { CallPattern } from '../../../wire/arming';
import type { CallShape, Sighting } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { patternsFor } from '../../analysis/identity/patterns';
import {
  lingerFor,
  mayBeRetried,
  RETRY_WAIT_MS,
  swallowsFailure,
  WATCH_MS,
} from '../../analysis/late-work/awaited';
import { troubledKinds } from '../../analysis/late-work/kinds';
import { RetryHabits } from '../../analysis/late-work/retry-habits';
import {
  type Footprint,
  Footprints,
  greatestLateness,
  type Straggler,
} from '../../analysis/late-work/stragglers';
import { formatMs } from '../../analysis/wording/quantities';
import { toMs } from '../../config/duration';
import { watchLimitOf } from '../../config/watch-limit';
import { type Linger, NO_LATE_LESSONS } from '../../model/late-work';
import type { Plan } from '../../model/plan';
import type { Lessons, Recording } from '../../model/recording';
import type { Context } from '../context';
import type { Sidecars } from '../sidecars/sidecars';

/** How long the last executions' swallowed failures have, to be tried again unforeseen. */
const LAST_LOOK_MS = 3500;
const SHORTEST_LINGER_MS = 2000;
/** Work that has followed this many different failures is taken to follow any. */
const MOST_OWN_LINGERS = 3;

const INTRUDED =
  'Work of an earlier execution arrived during this one. For work that starts late, give --settle.';

interface Recent extends Footprint {
  endedAt: number;
  swallowedFailure: boolean;
  /** The kinds of call that went wrong in it. */
  troubled: string[];
  /** How long it waited for work that nothing foretold. */
  lingerMs: number;
  /** Its outcome already says that work was left over. */
  leftWork: boolean;
}

/** An execution was seen to have ended too soon. */
export interface Overrun {
  /** Executions that ended after this may have lost work, or been given another's. */
  since: number;
  /** Waiting longer is not allowed. */
  atLimit: boolean;
  /** How long an execution with such a failure waits from now on. */
  lingerMs: number;
  call: CallShape;
}

/** Watches one stack for work that outlives its execution, and has later ones wait for such work. */
export class Lookout {
  private readonly footprints = new Footprints();
  /** They are the app's, whichever stack has shown them. */
  private readonly habits: RetryHabits;
  private readonly limitMs: number;
  private recent: Recent[] = [];
  private lingers: Linger[] = [];
  /** By kind of call: when one first failed unknown to the customer. Its retry is watched for once. */
  private readonly firstFailedAt = new Map<string, number>();
  /** Calls of the healthy test that come later than it was watched. */
  private tooLate: CallPattern[] = [];
  private unplaced: Sighting[] = [];
  private overrun: Overrun | null = null;

  /** `all` are the lookouts of all the command's stacks. */
  constructor(
    private readonly sidecars: Sidecars,
    private readonly context: Context,
    private readonly all: Lookout[],
  ) {
    this.habits = all[0]?.habits ?? new RetryHabits();
    this.limitMs = Math.max(
      RETRY_WAIT_MS,
      toMs(context.config.holdLimit),
      watchLimitOf(context.config),
    );
  }

  /** A given settle window is the user's word on how long work takes, and a fresh stack has no past. */
  get isOn(): boolean {
    const { given, freshStack } = this.context.config;
    return !given.settle && !freshStack;
  }

  async record(
    plan: Plan,
    lessons: Lessons,
    run: (lessons: Lessons) => Promise<Recording>,
  ): Promise<Recording> {
    if (!this.isOn) return run(lessons);
    const recording = await run({
      ...lessons,
      noise: [...lessons.noise, ...this.tooLate],
      lateWork: {
        ...(lessons.lateWork ?? NO_LATE_LESSONS),
        lingers: this.lingers,
        neverRetry: this.habits.neverRetry,
      },
    });
    this.habits.add(recording.records);
    const endedAt = performance.now();
    this.recent = this.recent.filter((it) => endedAt - it.endedAt < 2 * this.limitMs);
    const intruders = this.footprints.within(recording, this.recent);
    const stragglers = [...this.lookBetween(), ...intruders];
    const footprint = this.footprints.add(recording, plan.length > 0, this.recent);
    const swallowedFailure = swallowsFailure(recording.records);
    const troubled = troubledKinds(recording.records);
    if (plan.length > 0 && (swallowedFailure || mayBeRetried(recording.records))) {
      for (const kind of footprint.unrecovered)
        if (!this.firstFailedAt.has(kind)) this.firstFailedAt.set(kind, endedAt);
    }
    this.recent.push({
      ...footprint,
      endedAt,
      swallowedFailure,
      troubled,
      lingerMs: lingerFor(troubled, this.lingers),
      leftWork: !recording.atRest || (recording.pendingWork ?? []).length > 0,
    });
    if (plan.length === 0 && intruders.length === 0) this.footprints.countHealthy(recording);
    await this.react(stragglers);
    return {
      ...recording,
      sightings: [...recording.sightings, ...this.unplaced.splice(0)],
      troubles: [...recording.troubles, ...(intruders.length > 0 ? [INTRUDED] : [])],
    };
  }

  /** Whether work has outlived an execution on any of the command's stacks. */
  get hasSeenLateWork(): boolean {
    return this.all.some(({ lingers }) => lingers.length > 0);
  }

  /**
   * No execution follows the last ones, in which their stragglers could have been seen. `isBrief`
   * asks for the shortest watch, which an app that has been seen to retry late does not get.
   */
  async lookOnceMore(isBrief = false): Promise<void> {
    const isShort = isBrief && !this.hasSeenLateWork;
    const watchMs = isShort ? WATCH_MS : watchLimitOf(this.context.config);
    const last = this.recent.findLast(({ swallowedFailure }) => swallowedFailure);
    if (last && !isShort) await this.pauseUntil(last.endedAt + LAST_LOOK_MS - last.lingerMs);
    const unwatched = [...this.firstFailedAt].filter(
      ([kind]) => lingerFor([kind], this.lingers) === 0,
    );
    // One stack's watch speaks for all, until some stack has seen late work. Each is then asked again.
    const watching = this.hasSeenLateWork ? [this] : this.all;
    const watchEndOf = ([kind]: [string, number]): number =>
      Math.min(...watching.map(({ firstFailedAt }) => firstFailedAt.get(kind) ?? Infinity)) +
      watchMs;
    const until = Math.max(0, ...unwatched.map(watchEndOf));
    const leftMs = until - performance.now();
    if (leftMs > RETRY_WAIT_MS) {
      const text = `Watching ${formatMs(leftMs)} more for late retries (--watch-limit).`;
      this.context.emit({ type: 'step', text });
    }
    await this.pauseUntil(until);
    await this.react(this.lookBetween());
  }

  /** The next execution goes on from the last one's requests, so it will carry their ids. */
  noteResumption(): void {
    const own = this.recent.at(-1)?.own;
    for (const mark of own ?? []) if (typeof mark === 'number') own?.delete(mark);
  }

  /** The services have been started again, which ends all that they were about to do. */
  forget(): void {
    this.recent = [];
    this.firstFailedAt.clear();
  }

  takeOverrun(): Overrun | null {
    const { overrun } = this;
    this.overrun = null;
    return overrun;
  }

  private lookBetween(): Straggler<Recent>[] {
    const interlude = this.sidecars.takeInterlude();
    const stragglers = this.footprints.between(interlude, this.recent);
    // A service that has been started again talks to its stores, which is nobody's late work.
    const unknown = interlude.lateCalls.filter(
      (call) => call.cause === null && traitsOf(call.protocol).servesCustomers,
    );
    if (stragglers.length === 0) this.unplaced.push(...unknown.map(asBackground));
    return stragglers;
  }

  private async react(stragglers: Straggler<Recent>[]): Promise<void> {
    const time = performance.now();
    const routine = stragglers.filter(isRoutine).map(({ call }) => call);
    this.unplaced.push(...routine.map(asBackground));
    const novel = routine.filter((call) => !this.footprints.isMadeWhenHealthy(call));
    this.tooLate = [...this.tooLate, ...patternsFor(novel)];

    const cutShort = stragglers.filter((it) => !isRoutine(it) && !it.origins[0]?.leftWork);
    const [first] = cutShort;
    if (!first) return;
    const endedAt = first.origins[0]?.endedAt ?? time;
    const origins = cutShort.flatMap((straggler) => straggler.origins);
    const waitedMs = Math.max(...origins.map((origin) => origin.lingerMs));
    const lateness = waitedMs + greatestLateness(cutShort, time);
    const lingerMs = Math.min(this.limitMs, Math.max(SHORTEST_LINGER_MS, 2 * lateness));
    const after = origins.flatMap(({ troubled }) => troubled);
    const isOwn = after.length > 0 && this.lingers.length < MOST_OWN_LINGERS;
    this.lingers = [...this.lingers, { after: isOwn ? after : undefined, ms: lingerMs }];
    const since = Math.min(endedAt - 2 * lingerMs, this.overrun?.since ?? time);
    this.overrun = { since, atLimit: waitedMs >= this.limitMs, lingerMs, call: first.call };

    // The other recent executions have stragglers of their own on the way.
    await this.pauseUntil(time + lingerMs);
    this.sidecars.takeInterlude();
  }

  private pauseUntil(time: number): Promise<void> {
    const { signal } = this.context;
    return sleep(Math.max(0, time - performance.now()), undefined, { signal });
  }
}

/** No fault brought it about: the healthy test causes it too, or it is one batch for many. */
const isRoutine = ({ origins }: Straggler<Recent>): boolean =>
  origins.length > 1 || origins.some(({ isFaulted }) => !isFaulted);

function asBackground({ from, to, protocol, operation }: CallShape): Sighting {
  return { from, to, protocol, operation, reason: 'background', count: 1 };
}

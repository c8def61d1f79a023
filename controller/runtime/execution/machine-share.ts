// Has the executions of several stacks share this machine: they overlap where they wait, and do not crowd the cores.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import { spareCoreGauge } from './cores';

/** An execution that has lasted this many times as long as its healthy run may be waiting for something. */
const BUSY_FOR = 1.5;
const POLL_MS = 20;
/** Enough for the healthy check and the second try that follow a run whose fault did not fire. */
const RUNS_ALONE = 3;
const MOST_DOUBTS = 3;

interface Running {
  busyUntil: number;
  isAlone: boolean;
  hadCompany: boolean;
}

export interface PlannedRun {
  /** Whichever object stands for the stack. */
  stack: object;
  test?: string;
  plan: Plan;
  isReplay: boolean;
}

export class MachineShare {
  /** How many executions may be busy at once. */
  mostBusy = Infinity;
  private readonly running = new Set<Running>();
  private readonly healthyMs = new Map<string | undefined, number>();
  private readonly runsAlone = new Map<object, number>();
  private admitted: Promise<unknown> = Promise.resolve();
  private doubts = 0;

  /** `onTakingTurns` is called once, if the tests seem to disturb each other. */
  constructor(
    private readonly onTakingTurns: () => void,
    private readonly hasSpareCore = spareCoreGauge(),
  ) {}

  /** No two executions overlap any more. */
  get takesTurns(): boolean {
    return this.doubts >= MOST_DOUBTS;
  }

  async run(planned: PlannedRun, record: () => Promise<Recording>): Promise<Recording> {
    const own = await this.admit(planned);
    const recording = await record().finally(() => this.running.delete(own));
    const { stack, test, plan, isReplay } = planned;
    if (isReplay) return recording;
    if (plan.length === 0 && recording.test?.code === 0)
      this.healthyMs.set(
        test,
        Math.min(recording.durationMs, this.healthyMs.get(test) ?? Infinity),
      );
    // Tests may use one file or one port of this machine. Whoever asked for this run will now try again.
    if (own.hadCompany && failedWithNoFault(recording)) {
      this.runsAlone.set(stack, RUNS_ALONE);
      if (++this.doubts === MOST_DOUBTS) this.onTakingTurns();
    }
    return recording;
  }

  /** First come, first served, so that one that must be alone is not kept waiting for ever. */
  private admit({ stack, test }: PlannedRun): Promise<Running> {
    const left = this.runsAlone.get(stack) ?? 0;
    this.runsAlone.set(stack, left - 1);
    const admitted = this.admitted.then(async () => {
      const isAlone = left > 0 || this.takesTurns;
      while (!this.hasRoom(isAlone)) await sleep(POLL_MS);
      const busyUntil = performance.now() + BUSY_FOR * (this.healthyMs.get(test) ?? 0);
      const own = { busyUntil, isAlone, hadCompany: false };
      if (this.running.add(own).size > 1) for (const each of this.running) each.hadCompany = true;
      return own;
    });
    this.admitted = admitted;
    return admitted;
  }

  private hasRoom(isAlone: boolean): boolean {
    const others = [...this.running];
    if (isAlone || others.some((other) => other.isAlone)) return others.length === 0;
    if (others.length < this.mostBusy) return true;
    const busy = others.filter(({ busyUntil }) => busyUntil > performance.now());
    // On full cores every execution lasts long, and letting more in would make them longer still.
    return busy.length < this.mostBusy && this.hasSpareCore();
  }
}

const failedWithNoFault = ({ test, troubles, records }: Recording): boolean =>
  test?.code !== 0 &&
  troubles.length === 0 &&
  !records.some(({ fault, second }) => fault ?? second);

import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import type { Established } from '../../analysis/interpret/reference';
import type { Context } from '../context';
import { Worker } from '../execution/worker';
import type { Executor } from '../executor';
import { healingExecutor } from '../healing/healing-executor';
import { recordHealthy } from '../healthy/healthy-run';
import { OutsideLog } from '../outside/outside-log';
import { Screens } from '../screening/screens';
import { byTest } from './by-test';
import { awaitedLater, executorOf } from './executors';
import { MOST_AUTO_WORKERS, untilAnotherRepays } from './growth';
import { redoingOverruns } from './redo-overrun';

/** Learns a test on a worker whose turn it is. */
type LateLearning = (worker: Worker, test?: string) => Promise<Established | undefined>;

/** The workers on this machine, each with its own stack. */
class Fleet {
  private readonly stopping = new AbortController();
  private readonly starting: Promise<Worker>[] = [];
  private readonly context: Context;
  private grows = false;
  /** How long the first stack took to start. */
  private startMs = 0;

  constructor(
    private readonly mode: Stack['kind'],
    context: Context,
    private readonly outside: OutsideLog,
  ) {
    this.context = { ...context, signal: AbortSignal.any([context.signal, this.stopping.signal]) };
  }

  /** Starts the first worker, and then the others in the background, once its images are built. */
  async start(count: number | 'auto'): Promise<Worker> {
    const startedAt = performance.now();
    const first = await this.add(this.context);
    this.startMs = performance.now() - startedAt;
    this.grows = count === 'auto';
    for (let more = 1; count !== 'auto' && more < count; more++) void this.addQuietly();
    return first;
  }

  workers(): Promise<Worker[]> {
    return Promise.all(this.starting);
  }

  /** `remainingMs` is how much work the search has left, which decides whether the fleet grows. */
  executors(
    learned: Established[],
    remainingMs = (): number => 0,
    learnLate?: LateLearning,
  ): Promise<Executor>[] {
    const ready = this.starting.map((starting, index) =>
      index === 0 ? starting : this.warmUp(starting, learned),
    );
    while (this.grows && ready.length < MOST_AUTO_WORKERS)
      ready.push(this.growAfter(ready.at(-1) as Promise<Worker>, learned, remainingMs));
    const screens = ready[0]?.then((teacher) => new Screens(learned, teacher, this.context));
    return ready.map((worker, index) =>
      awaitedLater(
        worker.then(async (own) => {
          own.transcripts.customers.shareWith(((await ready[0]) as Worker).transcripts.customers);
          return this.executorOn(own, learned, (await screens) as Screens, index === 0, learnLate);
        }),
      ),
    );
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(
      this.starting.map((starting) =>
        starting.then(
          (worker) => worker.stop(),
          () => undefined,
        ),
      ),
    );
  }

  /**
   * The reference comes from a stack that has run the test before, so each must have. One that
   * cannot is left out, and never becomes ready: the first has shown that the run can do without it.
   */
  private async warmUp(starting: Promise<Worker>, [first]: Established[]): Promise<Worker> {
    try {
      const worker = await starting;
      if (first) await recordHealthy(worker, this.context, first.reference, false);
      return worker;
    } catch (error) {
      if (!(error instanceof HecklerError) || this.context.signal.aborted) throw error;
      this.context.emit({
        type: 'warning',
        text: `going on with one worker fewer. ${error.message}`,
      });
      return new Promise(() => undefined);
    }
  }

  private async growAfter(
    previous: Promise<Worker>,
    learned: Established[],
    remainingMs: () => number,
  ): Promise<Worker> {
    await previous;
    const workers = this.starting.length;
    const startMs = this.startMs + (learned[0]?.healthy.execution.durationMs ?? 0);
    const { signal, emit } = this.context;
    await untilAnotherRepays({ workers, startMs }, remainingMs, signal);
    signal.throwIfAborted();
    emit({ type: 'step', text: `The cores have room, so worker ${workers + 1} is starting.` });
    return this.warmUp(this.addQuietly(), learned);
  }

  private executorOn(
    worker: Worker,
    learned: Established[],
    screens: Screens,
    hasRunAll: boolean,
    learnLate?: LateLearning,
  ): Executor {
    const ofLearned = byTest(learned, async (own) => {
      if (!hasRunAll && own !== learned[0]) await worker.record([], own.reference);
      return screens.screening(own, worker, executorOf(worker, own.reference));
    });
    const late = new Map<string | undefined, Executor>();
    const executorFor = async (test: string | undefined): Promise<Executor> => {
      const isLearned = learned.some(({ reference }) => reference.test?.name === test);
      if (isLearned) return ofLearned(test);
      const own = late.has(test) ? undefined : await learnLate?.(worker, test);
      if (own) late.set(test, executorOf(worker, own.reference));
      return late.get(test) ?? ofLearned(test);
    };
    const execute = healingExecutor(worker, executorFor, this.context);
    worker.transcripts.close();
    return screens.recalling(redoingOverruns(execute, worker.lookout, this.context));
  }

  private addQuietly(): Promise<Worker> {
    return this.add({ ...this.context, emit: () => undefined });
  }

  private add(context: Context): Promise<Worker> {
    const starting = awaitedLater(Worker.start(this.mode, context, this.outside));
    this.starting.push(starting);
    return starting;
  }
}

/** Runs `use` with a fleet, and removes every stack afterwards, however it ends. */
export async function withFleet<T>(
  mode: Stack['kind'],
  context: Context,
  use: (fleet: Fleet) => Promise<T>,
): Promise<T> {
  const text =
    mode === 'compose'
      ? 'Starting a private copy of the stack on Docker Compose.'
      : 'Starting the app as local processes, without Docker.';
  context.emit({ type: 'step', text });
  const outside = OutsideLog.of(context.signal);
  const fleet = new Fleet(mode, context, outside);
  try {
    return await use(fleet);
  } catch (error) {
    throw outside.explained(error);
  } finally {
    await fleet.stop();
  }
}

import { availableParallelism } from 'node:os';
import { Switchboard } from '../../../compose';
import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import type { Established } from '../../analysis/interpret/reference';
import { Settling } from '../../analysis/interpret/settling';
import { leavesRoomForStacks } from '../../config/workers';
import type { Context } from '../context';
import { MachineShare } from '../execution/machine-share';
import { type SharedByWorkers, Worker } from '../execution/worker';
import type { Executor } from '../executor';
import { healingExecutor } from '../healing/healing-executor';
import { OutsideLog } from '../outside/outside-log';
import { Screens } from '../screening/screens';
import { byTest } from './by-test';
import { awaitedLater, executorOf } from './executors';
import { Growth, MOST_AUTO_WORKERS } from './growth';
import { redoingOverruns } from './redo-overrun';
import { WarmWorker } from './warm-worker';

/** Learns a test on a worker whose turn it is. */
type LateLearning = (worker: Worker, test?: string) => Promise<Established | undefined>;

/** `where-safe` is `auto`, but only for stacks that have nothing in common. */
type WorkerCount = number | 'auto' | 'where-safe';

/** What the executors of all the workers draw on. */
interface Common {
  learned: Established[];
  screens: Screens;
  settlingOf: (test: string | undefined) => Settling;
  learnLate?: LateLearning;
}

const TAKING_TURNS =
  'Tests have failed with no fault while others ran beside them, so the stacks now take turns. The tests may share a file or a port.';

/** The workers on this machine, each with its own stack. */
class Fleet {
  private readonly stopping = new AbortController();
  private readonly stoppingFurther = new AbortController();
  private readonly starting: Promise<Worker>[] = [];
  private readonly stopped = new Map<Promise<Worker>, Promise<void>>();
  private readonly context: Context;
  /** For all the workers but the first. */
  private readonly furtherSignal: AbortSignal;
  private readonly shared: SharedByWorkers;
  /** Present if stacks are added as they repay it. */
  private growth?: Growth;
  private isSearching = false;

  constructor(
    private readonly mode: Stack['kind'],
    context: Context,
    outside: OutsideLog,
  ) {
    this.context = { ...context, signal: AbortSignal.any([context.signal, this.stopping.signal]) };
    this.furtherSignal = AbortSignal.any([this.context.signal, this.stoppingFurther.signal]);
    const machine = new MachineShare(() => context.emit({ type: 'warning', text: TAKING_TURNS }));
    this.shared = { outside, machine, lookouts: [] };
  }

  /** Starts the first worker, and then the others in the background, once its images are built. */
  async start(asked: WorkerCount): Promise<Worker> {
    const { mode, context, shared } = this;
    // Local services share the project's folder, and elsewhere the engine has a memory of its own.
    const mayBeSafe =
      mode === 'compose' && process.platform === 'linux' && leavesRoomForStacks(context.config);
    const count = asked === 'where-safe' && !mayBeSafe ? 1 : asked;
    if (count !== 1 && !context.config.freePorts) shared.switchboard = new Switchboard();

    const growth = new Growth();
    const first = await this.add(context);
    growth.noteFirstStack(first.stack);
    if (typeof count === 'number') {
      for (let more = 1; more < count; more++) void this.addFurther();
    } else if (count === 'auto' || first.stack.mayBeCopied) {
      this.growth = growth;
      shared.machine.mostBusy = availableParallelism();
      first.onWatch = (ms) => {
        first.onWatch = undefined;
        // A stack that fails to start is told of when it would have been used.
        this.growDuringWatch(growth, performance.now() + ms).catch(() => undefined);
      };
    }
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
    this.isSearching = true;
    const [first, ...further] = this.starting as [Promise<Worker>, ...Promise<Worker>[]];
    const teacher = first.then((worker) => new WarmWorker(worker));
    const ready = [teacher, ...further.map((starting) => this.warmUp(starting, learned))];
    while (this.growth && ready.length < MOST_AUTO_WORKERS)
      ready.push(this.growAfter(ready.at(-1) as Promise<WarmWorker>, learned, remainingMs));
    const common = first.then((worker) => ({
      learned,
      learnLate,
      screens: new Screens(learned, worker, this.context),
      settlingOf: byTest(learned, ({ reference }) => new Settling(reference, worker.redactor)),
    }));
    return ready.map((warming) =>
      awaitedLater(
        warming.then(async (own) => {
          own.worker.transcripts.customers.shareWith((await first).transcripts.customers);
          return this.executorOn(own, await common);
        }),
      ),
    );
  }

  /** Begins to remove the other stacks. */
  keepOnlyFirst(): void {
    this.stoppingFurther.abort();
    for (const starting of this.starting.slice(1)) void this.remove(starting);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.starting.map((starting) => this.remove(starting))).finally(() =>
      this.shared.switchboard?.close(),
    );
  }

  private remove(starting: Promise<Worker>): Promise<void> {
    const stop = (): Promise<void> =>
      starting.then(
        (worker) => worker.stop(),
        () => undefined,
      );
    const stopped = this.stopped.get(starting) ?? awaitedLater(stop());
    this.stopped.set(starting, stopped);
    return stopped;
  }

  /** One that fails is left out, and never becomes ready: the first has shown that the run can do without it. */
  private async warmUp(starting: Promise<Worker>, learned: Established[]): Promise<WarmWorker> {
    try {
      return await new WarmWorker(await starting).warmUp(learned, this.context);
    } catch (error) {
      if (!(error instanceof HecklerError) || this.furtherSignal.aborted) throw error;
      this.context.emit({
        type: 'warning',
        text: `going on with one worker fewer. ${error.message}`,
      });
      void this.remove(starting);
      return new Promise(() => undefined);
    }
  }

  /** While the first stack is watched for timers the cores are idle, so a start then costs the search nothing. */
  private async growDuringWatch(growth: Growth, endsAt: number): Promise<void> {
    while (await growth.fitsInWatch(this.starting.length, endsAt, this.furtherSignal)) {
      if (this.isSearching) return;
      const text = `Starting worker ${this.starting.length + 1} meanwhile.`;
      this.context.emit({ type: 'step', text });
      await this.addFurther();
    }
  }

  private async growAfter(
    previous: Promise<WarmWorker>,
    learned: Established[],
    remainingMs: () => number,
  ): Promise<WarmWorker> {
    await previous;
    const workers = this.starting.length;
    const warmUpMs = learned.reduce((sum, { healthy }) => sum + healthy.execution.durationMs, 0);
    const shareableMs = (): number => (this.shared.machine.takesTurns ? 0 : remainingMs());
    await this.growth?.untilAnotherRepays({ workers, warmUpMs }, shareableMs, this.furtherSignal);
    this.furtherSignal.throwIfAborted();
    const text = `The cores have room, so worker ${workers + 1} is starting.`;
    this.context.emit({ type: 'step', text });
    return this.warmUp(this.addFurther(), learned);
  }

  private executorOn(
    warm: WarmWorker,
    { learned, screens, settlingOf, learnLate }: Common,
  ): Executor {
    const { worker } = warm;
    const ofLearned = byTest(learned, (own) => {
      const test = own.reference.test?.name;
      const ofStack = warm.ownReference(test);
      const run = ofStack
        ? executorOf(worker, ofStack)
        : executorOf(worker, own.reference, settlingOf(test));
      return screens.screening(own, worker, run);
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
    const executor = screens.recalling(redoingOverruns(execute, worker.lookout, this.context));
    executor.suits = (plan) => warm.suits(plan);
    return executor;
  }

  private addFurther(): Promise<Worker> {
    return this.add({ ...this.context, signal: this.furtherSignal, emit: () => undefined });
  }

  private add(context: Context): Promise<Worker> {
    const starting = awaitedLater(Worker.start(this.mode, context, this.shared));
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

import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import type { Established, Reference } from '../../analysis/interpret/reference';
import type { Context } from '../context';
import { Worker } from '../execution/worker';
import { recordHealthy } from '../healthy/healthy-run';
import { byTest } from './by-test';
import { awaitedLater, type Executor, executorOf } from './executors';

/** The workers on this machine, each with its own stack. */
class Fleet {
  private readonly stopping = new AbortController();
  private readonly starting: Promise<Worker>[] = [];
  private readonly context: Context;

  constructor(
    private readonly mode: Stack['kind'],
    context: Context,
  ) {
    this.context = { ...context, signal: AbortSignal.any([context.signal, this.stopping.signal]) };
  }

  /** Starts the first worker, and then the others in the background, once its images are built. */
  async start(count: number): Promise<Worker> {
    const first = await this.add(this.context);
    for (let more = 1; more < count; more++)
      void this.add({ ...this.context, emit: () => undefined });
    return first;
  }

  workers(): Promise<Worker[]> {
    return Promise.all(this.starting);
  }

  executors(learned: Established[]): Promise<Executor>[] {
    const [first] = learned;
    return this.starting
      .map(async (starting, index) => {
        const worker = await (index === 0 || !first
          ? starting
          : this.warmUp(starting, first.reference));
        const executorFor = byTest(learned, async (own) => {
          if (index > 0 && own !== first)
            await recordHealthy(worker, this.context, own.reference, false);
          return executorOf(worker, own.reference);
        });
        const execute: Executor = async (plan, terms) => (await executorFor(plan))(plan, terms);
        return execute;
      })
      .map(awaitedLater);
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
  private async warmUp(starting: Promise<Worker>, reference: Reference): Promise<Worker> {
    try {
      const worker = await starting;
      await recordHealthy(worker, this.context, reference, false);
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

  private add(context: Context): Promise<Worker> {
    const starting = awaitedLater(Worker.start(this.mode, context));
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
  const fleet = new Fleet(mode, context);
  try {
    return await use(fleet);
  } finally {
    await fleet.stop();
  }
}

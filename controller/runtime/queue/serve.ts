import { setTimeout as sleep } from 'node:timers/promises';
import { Worker as Consumer } from 'bullmq';
import { HecklerError } from '../../../wire/errors';
import type { Reference } from '../../analysis/interpret/reference';
import { healthyDigest } from '../../analysis/outcome/outcome-id';
import { testOf } from '../../analysis/search/plan';
import { planPhrase } from '../../analysis/wording/sentences';
import type { Finished } from '../../model/execution';
import { revisionOf } from '../../store/provenance';
import type { Context } from '../context';
import { chooseMode } from '../execution/start-stack';
import type { Worker } from '../execution/worker';
import type { Executor } from '../executor';
import { executorOf } from '../fleet/executors';
import { withFleet } from '../fleet/fleet';
import { redoingOverruns } from '../fleet/redo-overrun';
import { healingExecutor } from '../healing/healing-executor';
import { sampleOwnStack } from '../healthy/own-samples';
import { type Assignment, QueueConnection } from './connection';

/** A dead worker's execution goes to another within about the sum of the first two. */
const TAKEOVER = { lockDuration: 10_000, stalledInterval: 2000, maxStalledCount: 3 };

/** Runs executions from the queue until interrupted or, with `once`, until a run has ended. Resolves to how many. */
export async function serveQueue(url: string, context: Context, once: boolean): Promise<number> {
  const { root, config, signal, emit } = context;
  // It cannot know how much work is coming.
  const stacks = typeof config.workers === 'number' ? config.workers : 1;
  const connection = await QueueConnection.open(url, {
    role: 'worker',
    revision: revisionOf(root, config),
    stacks,
  });
  const failure = new AbortController();
  let served = 0;

  const consume = (worker: Worker): Consumer<Assignment, Finished | null> => {
    const execute = assignmentRunner(worker, context);
    const consumer = new Consumer<Assignment, Finished | null>(
      connection.queueName,
      async ({ data }) => {
        if (!(await isAwaited(data, connection))) return null;
        try {
          const finished = await execute(data);
          emit({ type: 'step', text: `Ran ${planPhrase(data.plan)}` });
          served++;
          return finished;
        } catch (error) {
          // This stack is of no more use, and must not spoil the execution's other attempts.
          await consumer.pause(true);
          failure.abort(error);
          throw error;
        }
      },
      { ...TAKEOVER, connection: connection.options },
    );
    // It reconnects by itself.
    return consumer.on('error', () => undefined);
  };

  try {
    await withFleet(await chooseMode(config), context, async (fleet) => {
      await fleet.start(stacks);
      const consumers = (await fleet.workers()).map(consume);
      emit({
        type: 'step',
        text: `Waiting for executions on revision ${connection.self.revision}.`,
      });
      await attend(connection, AbortSignal.any([signal, failure.signal]), once, emit);
      await Promise.all(consumers.map((consumer) => consumer.close(true)));
      // Asked now, because stopping the stacks fails whatever is still running on them.
      if (!signal.aborted) failure.signal.throwIfAborted();
    });
  } finally {
    await connection.close();
  }
  return served;
}

/** Checks, once for each run and test, that this stack does what the controller's did when healthy. */
function assignmentRunner(
  worker: Worker,
  context: Context,
): (assignment: Assignment) => Promise<Finished> {
  const checked = new Map<string | undefined, { owner: string; reference: Reference }>();
  const executorFor = (test: string | undefined): Executor =>
    executorOf(worker, checked.get(test)?.reference as Reference);
  const healing = healingExecutor(worker, executorFor, context, true);
  const execute = redoingOverruns(healing, worker.lookout, context);
  return async ({ owner, plan, terms, healthy, reference: given }) => {
    if (checked.get(testOf(plan))?.owner !== owner) {
      const blockOutside = given.blockOutside || context.config.blockOutside;
      const own = await sampleOwnStack(worker, context, { ...given, blockOutside });
      if (healthyDigest(own.healthy.execution) !== healthy) {
        throw new HecklerError(
          'worker-differs',
          "The healthy test has another outcome on this worker than on the controller's stack.",
          'Give both the same test command and options.',
        );
      }
      checked.set(testOf(plan), { owner, reference: own.reference });
    }
    return execute(plan, terms);
  };
}

/** An execution whose controller has gone is dropped. */
async function isAwaited({ owner }: Assignment, connection: QueueConnection): Promise<boolean> {
  const isPresent = (): boolean => connection.members.some(({ id }) => id === owner);
  if (!isPresent()) await connection.callRoll();
  return isPresent();
}

async function attend(
  connection: QueueConnection,
  stop: AbortSignal,
  once: boolean,
  emit: Context['emit'],
): Promise<void> {
  const refused = new Set<string>();
  let hadController = false;
  for (; !stop.aborted; await sleep(200)) {
    for (const { id, revision } of connection.present('controller', 'other')) {
      const text = `refusing a run on revision ${revision}: this checkout is on ${connection.self.revision}.`;
      if (!refused.has(id)) emit({ type: 'warning', text });
      refused.add(id);
    }
    const hasController = connection.present('controller', 'same').length > 0;
    if (once && hadController && !hasController) return;
    hadController ||= hasController;
  }
}

import type { Reference } from '../../analysis/interpret/reference';
import { Settling } from '../../analysis/interpret/settling';
import { concludeInOrder } from '../../analysis/staging/staged';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { Worker } from '../execution/worker';
import type { Executor } from '../executor';

const mayBeSpoilt = ({ troubles, observationFailures, crashes }: Recording): boolean =>
  troubles.length + observationFailures.length > 0 || crashes.some(({ killed }) => killed);

/** An execution that something other than its faults may have spoilt gets one more try. */
export function executorOf(
  worker: Worker,
  reference: Reference,
  settling = new Settling(reference, worker.redactor),
): Executor {
  return async (plan, { shortHold, caller, substitute, triesEveryPoint } = {}) => {
    const record = async (next: Plan): Promise<Recording> => {
      const lessons = { ...reference, shortHold, caller };
      const recording = await worker.record(next, lessons, substitute);
      return mayBeSpoilt(recording) ? worker.record(next, lessons, substitute) : recording;
    };
    const steps = concludeInOrder(plan, (it) => settling.conclude(it), {
      reference,
      redactor: worker.redactor,
      triesEveryPoint,
      knowsOther: (fault) => worker.transcripts.customers.find(fault) !== undefined,
    });
    let step = steps.next();
    while (!step.done) step = steps.next(await record(step.value));
    const finished = step.value;
    for (const { execution } of [finished, ...(finished.repeats ?? [])]) {
      if (shortHold && execution.calls.some(({ ending }) => ending === 'hold-limit'))
        execution.shortHoldMs = shortHold.ms;
    }
    return finished;
  };
}

/**
 * Hands items, in order, to whichever executor is free, until `mayStart` says no. An executor that
 * is still starting joins in when it is ready. The first error stops them all, once they are idle.
 * All but the first executor begin with the items that mostly wait, so that those do not hold up the end.
 */
export async function share<T extends { plan: Plan }>(
  items: T[],
  executors: Promise<Executor>[],
  mayStart: () => boolean,
  work: (item: T, execute: Executor) => Promise<void>,
  mostlyWaits: (item: T) => boolean = () => false,
): Promise<void> {
  const queue = [...items];
  const take = (execute: Executor, isFirst: boolean): T | undefined => {
    const suits = ({ plan }: T): boolean => execute.suits?.(plan) ?? true;
    const waiting = isFirst ? -1 : queue.findIndex((item) => mostlyWaits(item) && suits(item));
    const at = waiting >= 0 ? waiting : queue.findIndex(suits);
    return at < 0 ? undefined : queue.splice(at, 1)[0];
  };
  const errors: unknown[] = [];
  let drained = (): void => undefined;
  const nothingLeft = new Promise<null>((resolve) => (drained = () => resolve(null)));

  const serve = async (starting: Promise<Executor>, isFirst: boolean): Promise<void> => {
    const execute = await Promise.race([starting, nothingLeft]);
    while (execute && queue.length > 0 && errors.length === 0 && mayStart()) {
      const item = take(execute, isFirst);
      if (!item) return;
      await work(item, execute);
    }
  };
  await Promise.all(
    executors.map((starting, index) =>
      serve(starting, index === 0)
        .catch((error: unknown) => errors.push(error))
        .finally(drained),
    ),
  );
  if (errors.length > 0) throw errors[0];
}

/** Keeps Node from treating a rejection as unhandled before its turn to be awaited has come. */
export function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}

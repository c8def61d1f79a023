// An estimate of a search depends above all on how soon each caller gives up.
import { parseFault } from '../../../wire/faults';
import {
  type CallerPatience,
  edgeOf,
  glanceMs,
  holdsOf,
  type PatienceByEdge,
  timeToGiveUp,
} from '../../analysis/search/patience';
import { callOf } from '../../analysis/search/plan';
import { formatMs, plural } from '../../analysis/wording/quantities';
import { toMs } from '../../config/duration';
import type { Execution } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import type { Plan } from '../../model/plan';
import type { Context } from '../../runtime/context';
import type { Executor } from '../../runtime/executor';

/** Delays one reply for each caller and dependency whose calls the plans would hold. */
export async function timePatience(
  plans: Plan[],
  healthy: Execution,
  execute: Executor,
  { config, emit }: Context,
): Promise<PatienceByEdge> {
  const delayMs = glanceMs(toMs(config.holdLimit));
  const kind = `delay:${delayMs}`;
  const holds = uniqueBy(plans.flatMap(holdsOf), (fault) => edgeOf(callOf(fault))).filter((fault) =>
    parseFault(kind).appliesTo(callOf(fault).protocol),
  );
  const text = `Delaying ${plural(holds.length, 'call')} by up to ${formatMs(delayMs)}, to time the callers' timeouts.`;
  if (holds.length > 0) emit({ type: 'step', text });

  const byEdge = new Map<string, CallerPatience>();
  for (const hold of holds) {
    const { execution } = await execute([{ ...hold, kind }]);
    const call = execution.calls.find(({ fault }) => fault === kind);
    if (call) byEdge.set(edgeOf(call), { gaveUpAfterMs: timeToGiveUp(call, execution, healthy) });
  }
  return byEdge;
}

import { parseFault } from '../../wire/faults';
import { formatMs } from '../config/duration';
import { boundOf } from '../config/load';
import { chooseMode, type Context } from '../execution/start-stack';
import { faultResult } from '../judge/judged';
import type { PlanResult } from '../judge/result';
import { boundSentence, planPhrase, plural } from '../judge/sentences';
import { explore } from '../search/explore';
import { HEALTHY, planId } from '../search/plan';
import { withFleet } from './fleet';
import { establishReference } from './reference';

export interface PlanList {
  plans: (PlanResult & { description: string })[];
  /** If every execution took as long as the healthy one. */
  estimateMs: number;
  sentence: string;
}

/** Runs only the healthy test, and says what a search would start with. */
export async function listPlans(context: Context): Promise<PlanList> {
  const { config } = context;
  const { healthy } = await withFleet(await chooseMode(config), context, async (fleet) =>
    establishReference(await fleet.start(1), context),
  );
  const bound = boundOf(config);
  const { pending } = explore(new Map([[HEALTHY, healthy.execution]]), bound);
  const estimateMs = Math.round((pending.length * healthy.execution.durationMs) / config.workers);
  const silent = pending
    .flat()
    .filter(({ kind }) => parseFault(kind).interference.answer.type === 'silence').length;
  return {
    plans: pending.map((plan) => ({
      id: planId(plan),
      description: planPhrase(plan),
      faults: plan.map((fault) => faultResult(fault, false)),
    })),
    estimateMs,
    sentence: [
      `${plural(pending.length, 'plan')} for ${boundSentence(bound)}: about ${formatMs(estimateMs)}.`,
      silent > 0 &&
        `${silent} of them also wait for the caller's timeout, at most ${config.holdLimit} each.`,
      'Each new failure runs twice.',
      bound.maxFaults !== 1 && 'Plans with more faults depend on what these show.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

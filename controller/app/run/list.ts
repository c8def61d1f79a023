import { parseFault } from '../../../wire/faults';
import { faultResult } from '../../analysis/judge/judged';
import { explore } from '../../analysis/search/explore';
import { planId } from '../../analysis/search/plan';
import { formatMs, plural } from '../../analysis/wording/quantities';
import { boundSentence, planPhrase } from '../../analysis/wording/sentences';
import { boundOf } from '../../config/load';
import type { Invocation } from '../../model/invocation';
import { HEALTHY } from '../../model/plan';
import type { PlanResult } from '../../model/result/execution';
import type { CommandScope } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import { withFleet } from '../../runtime/fleet/fleet';
import { establishReference } from '../../runtime/healthy/reference';
import { orLastTest, testContext } from './test-context';

export interface PlanList {
  plans: (PlanResult & { description: string })[];
  /** If every execution took as long as the healthy one. */
  estimateMs: number;
  sentence: string;
}

/** Runs only the healthy test, and says what a search would start with. */
export async function listPlans(scope: CommandScope, given: Invocation): Promise<PlanList> {
  const context = testContext(scope, orLastTest(scope, given));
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

import { parseFault } from '../../../wire/faults';
import { faultResult } from '../../analysis/judge/judged';
import { planId, testOf } from '../../analysis/search/plan';
import { exploreSuite } from '../../analysis/suite/explore-suite';
import { ownHealthy } from '../../analysis/suite/healthy';
import { formatMs, plural } from '../../analysis/wording/quantities';
import { boundSentence } from '../../analysis/wording/sentences';
import {
  distinctPlanPhrases,
  type ListedCall,
  listedCalls,
} from '../../analysis/wording/plan-list';
import { boundOf } from '../../config/load';
import type { Invocation } from '../../model/invocation';
import { HEALTHY, type Plan } from '../../model/plan';
import type { PlanResult } from '../../model/result/execution';
import type { CommandScope } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import { withFleet } from '../../runtime/fleet/fleet';
import { learnSuite } from '../../runtime/healthy/learn-suite';
import { orLastTest, testContext } from './test-context';

export interface PlanList {
  plans: (PlanResult & { description: string })[];
  /** The same plans, by test and call. */
  calls: ListedCall[];
  /** How many more are left to another test that makes the same call. */
  pruned: number;
  notices: string[];
  /** If every execution took as long as the healthy one. */
  estimateMs: number;
  sentence: string;
}

/** Runs only the healthy test, and says what a search would start with. */
export async function listPlans(scope: CommandScope, given: Invocation): Promise<PlanList> {
  const context = testContext(scope, orLastTest(scope, given));
  const { config } = context;
  const { healthy, tests, notices } = await withFleet(
    await chooseMode(config),
    context,
    async (fleet) => learnSuite(await fleet.start(1), context, { search: true, cases: [] }),
  );
  const bound = boundOf(config);
  const { pending, pruned } = exploreSuite(new Map([[HEALTHY, healthy.execution]]), bound, tests);
  const durationOf = (plan: Plan): number =>
    (ownHealthy({ tests }, { testName: testOf(plan) }) ?? healthy.execution).durationMs;
  const estimateMs = Math.round(
    pending.reduce((sum, plan) => sum + durationOf(plan), 0) / config.workers,
  );
  const silent = pending
    .flat()
    .filter(({ kind }) => parseFault(kind).interference.answer.type === 'silence').length;
  const descriptions = distinctPlanPhrases(pending);
  return {
    plans: pending.map((plan, index) => ({
      id: planId(plan),
      testName: testOf(plan),
      description: descriptions[index] ?? '',
      faults: plan.map((fault) => faultResult(fault, false)),
    })),
    calls: listedCalls(pending),
    pruned: pruned.length,
    notices,
    estimateMs,
    sentence: [
      `${plural(pending.length, 'plan')} for ${boundSentence(bound)}: about ${formatMs(estimateMs)}.`,
      pruned.length > 0 && `They stand for ${pruned.length} more, on calls that tests share.`,
      silent > 0 &&
        `${silent} of them also wait for the caller's timeout, at most ${config.holdLimit} each.`,
      'Each new failure runs twice.',
      bound.maxFaults !== 1 && 'Plans with more faults depend on what these show.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

import { faultResult } from '../../analysis/judge/judged';
import { partsReached } from '../../analysis/judge/real-bound';
import { failingWhenHealthy, seenOf } from '../../analysis/judge/seen';
import { estimateMs, expectedMs } from '../../analysis/search/estimate';
import { callOf, planId, testOf } from '../../analysis/search/plan';
import { exploreSuite } from '../../analysis/suite/explore-suite';
import { ownHealthy } from '../../analysis/suite/healthy';
import { formatMs, listOf, plural } from '../../analysis/wording/quantities';
import { boundSentence } from '../../analysis/wording/sentences';
import {
  distinctPlanPhrases,
  type ListedCall,
  listedCalls,
} from '../../analysis/wording/plan-list';
import { toMs } from '../../config/duration';
import { boundOf } from '../../config/load';
import { groupBy, uniqueBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import { type Fault, HEALTHY, type Plan, type PrunedPlan } from '../../model/plan';
import type { PlanResult } from '../../model/result/execution';
import type { SeenResult } from '../../model/result/run';
import type { CommandScope, Context } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import type { Worker } from '../../runtime/execution/worker';
import type { Executor } from '../../runtime/executor';
import { byTest } from '../../runtime/fleet/by-test';
import { executorOf } from '../../runtime/fleet/executors';
import { withFleet } from '../../runtime/fleet/fleet';
import { type LearnedSuite, learnSuite } from '../../runtime/healthy/learn-suite';
import { orLastTest, testContext } from './test-context';
import { timePatience } from './time-patience';
import { unreadParts } from './unread';

export interface PlanList {
  plans: (PlanResult & { description: string })[];
  /** The same plans, by test and call. */
  calls: ListedCall[];
  /** How many of the plans and calls each entry request has, the most first. */
  requests: { request: string; plans: number; calls: number }[];
  /** How many more are pruned from the start. */
  pruned: number;
  notices: string[];
  seen: SeenResult;
  /** For the whole command, if a test stops at the request that fails. */
  estimateMs: number;
  sentence: string;
}

/** Runs none of the plans, and says what a search would start with. */
export async function listPlans(scope: CommandScope, given: Invocation): Promise<PlanList> {
  const context = testContext(scope, orLastTest(scope, given));
  const startedAt = performance.now();
  return withFleet(await chooseMode(context.config), context, async (fleet) => {
    const worker = await fleet.start(1);
    const suite = await learnSuite(worker, context, { search: true, cases: [] });
    const startMs = performance.now() - startedAt;
    const executorFor = byTest(suite.learned, ({ reference }) => executorOf(worker, reference));
    const execute: Executor = (plan) => executorFor(testOf(plan))(plan);
    return describePlans(suite, { worker, execute, startMs }, context);
  });
}

async function describePlans(
  { healthy, tests, shared, notices }: LearnedSuite,
  { worker, execute, startMs }: { worker: Worker; execute: Executor; startMs: number },
  context: Context,
): Promise<PlanList> {
  const { config } = context;
  const bound = boundOf(config);
  const { pending, pruned } = exploreSuite(new Map([[HEALTHY, healthy.execution]]), bound, {
    tests,
    shared,
  });
  const seen = seenOf(
    {
      healthy: healthy.execution,
      faults: pending.flat(),
      pruned: pruned.map(({ plan }) => plan),
      blindSpots: healthy.execution.blindSpots,
      sightings: healthy.execution.sightings,
      unread: unreadParts(worker, healthy.execution.calls),
    },
    'to be faulted',
  );

  const searchMs = estimateMs(pending, {
    durationOf: (plan) =>
      expectedMs(plan, ownHealthy({ tests }, { testName: testOf(plan) }) ?? healthy.execution),
    patience: await timePatience(pending, healthy.execution, execute, context),
    holdLimitMs: toMs(config.holdLimit),
    learnsPatience: bound.prune,
  });
  const stacks = typeof config.workers === 'number' ? config.workers : 1;
  const totalMs = Math.round(startMs + searchMs / stacks);
  const reached = boundSentence(bound, partsReached(bound, pending.flat()));
  const descriptions = distinctPlanPhrases(pending);
  return {
    plans: pending.map((plan, index) => ({
      id: planId(plan),
      testName: testOf(plan),
      description: descriptions[index] ?? '',
      faults: plan.map((fault) => faultResult(fault, false)),
    })),
    calls: listedCalls(pending),
    requests: byRequest(pending),
    pruned: pruned.length,
    seen,
    notices: [...notices, ...failingWhenHealthy(healthy.execution)],
    estimateMs: totalMs,
    sentence: [
      `${plural(pending.length, 'plan')} for ${reached}: about ${formatMs(totalMs)}.`,
      `${seen.sentence}.`,
      pruned.length > 0 && `They stand for ${pruned.length} more, ${whyPruned(pruned)}.`,
      bound.maxFaults !== 1 && 'Plans with more faults depend on what these show.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

function whyPruned(pruned: PrunedPlan[]): string {
  const reasons = pruned.map(({ reason }) =>
    reason === 'shared'
      ? 'on calls that are made alike elsewhere'
      : 'on statements where a sample is tried first',
  );
  return listOf([...new Set(reasons)].sort());
}

function byRequest(plans: Plan[]): PlanList['requests'] {
  const requestOf = ({ path: [entry] }: Fault): string => `${entry?.to} ${entry?.operation}`;
  return [...groupBy(plans.flat(), requestOf)]
    .map(([request, faults]) => ({
      request,
      plans: faults.length,
      calls: uniqueBy(faults, (fault) => `${callOf(fault).id} ${fault.test}`).length,
    }))
    .sort((a, b) => b.plans - a.plans);
}

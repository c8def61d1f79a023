// Says what the search left out, and on what evidence.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Fault, Plan, PrunedPlan } from '../../model/plan';
import { holdsOf } from '../search/patience';
import { callOf } from '../search/plan';
import { formatMs, listOf, plural } from '../wording/quantities';

export const holdNotices = (pruned: PrunedPlan[], executions: Execution[]): string[] => [
  ...neverGivingUp(pruned, executions),
  ...sampling(pruned.filter(({ reason }) => reason === 'sampled')),
  ...screening(executions.filter(({ standIn }) => standIn !== undefined)),
];

function screening(screened: Execution[]): string[] {
  if (screened.length === 0) return [];
  return [
    `Heckler screened ${plural(screened.length, 'plan')} by replaying the test's requests. Each has the verdict of a run of the test itself with the same outcome. --no-screen runs the test for all.`,
  ];
}

function sampling(pruned: PrunedPlan[]): string[] {
  if (pruned.length === 0) return [];
  const faults = pruned.flatMap(({ plan }) => plan);
  const kinds = listOf([...new Set(faults.map(({ kind }) => kind))]);
  const pairs = listOf([...new Set(faults.map(pairAt))]);
  return [
    `From ${pairs}, Heckler tried ${kinds} on a sample of each request's calls. Where that showed nothing that the calls' first faults had not, it pruned the rest: ${plural(pruned.length, 'plan')}. --no-prune runs them.`,
  ];
}

function neverGivingUp(pruned: PrunedPlan[], executions: Execution[]): string[] {
  const spared = groupBy(
    pruned.filter(({ reason }) => reason === 'no-timeout'),
    ({ plan }) => pairOf(plan),
  );
  const shortened = groupBy(
    executions.filter(({ shortHoldMs }) => shortHoldMs !== undefined),
    ({ plan }) => pairOf(plan),
  );
  return [...new Set([...spared.keys(), ...shortened.keys()])].map((pair) => {
    const [skipped, cut] = [spared.get(pair), shortened.get(pair)];
    const savings = [
      skipped && `pruned ${plural(skipped.length, 'further hold')}`,
      cut &&
        `ended ${plural(cut.length, 'hold')} early, after ${formatMs(cut[0].shortHoldMs ?? 0)} or more`,
    ].filter((saving) => saving !== undefined);
    return `A call from ${pair} stayed open until it was cut, so Heckler ${listOf(savings)}. If some of those calls have a timeout of their own, use --no-prune.`;
  });
}

const pairOf = (plan: Plan): string => pairAt(holdsOf(plan).at(-1) as Fault);

const pairAt = (fault: Fault): string => `${callOf(fault).from} to ${callOf(fault).to}`;

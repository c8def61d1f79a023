// Says what the search left out of its holds.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Fault, Plan, PrunedPlan } from '../../model/plan';
import { holdsOf } from '../search/patience';
import { callOf } from '../search/plan';
import { formatMs, listOf, plural } from '../wording/quantities';

export const holdNotices = (pruned: PrunedPlan[], executions: Execution[]): string[] => [
  ...neverGivingUp(pruned, executions),
  ...givingUp(pruned.filter(({ reason }) => reason === 'like-cut')),
];

function givingUp(pruned: PrunedPlan[]): string[] {
  if (pruned.length === 0) return [];
  const pairs = listOf([...new Set(pruned.map(({ plan }) => pairOf(plan)))]);
  return [
    `From ${pairs}, a timeout ended as a cut did, so Heckler held one call of each request and pruned ${plural(pruned.length, 'further hold')}. --no-prune runs them.`,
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
    return `A call from ${pair} stayed open until the hold limit, so Heckler ${listOf(savings)}. If some of those calls have a timeout of their own, use --no-prune.`;
  });
}

function pairOf(plan: Plan): string {
  const { from, to } = callOf(holdsOf(plan).at(-1) as Fault);
  return `${from} to ${to}`;
}

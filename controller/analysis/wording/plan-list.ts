// Plans in a list, where each says as much as tells it from the others.
import { groupBy } from '../../model/group';
import type { Fault, Plan } from '../../model/plan';
import { labelOf } from '../identity/name';
import { callOf } from '../search/plan';
import { firstUnique } from './quantities';
import { callPhrase, planPhrase } from './sentences';

export interface ListedCall {
  testName?: string;
  /** No two in a list have the same. */
  description: string;
  kinds: string[];
}

export const distinctPlanPhrases = (plans: Plan[]): string[] =>
  firstUnique(
    plans.map((plan) => ['', ...plan.flatMap(placesOf)].map((place) => planPhrase(plan) + place)),
  );

export function listedCalls(plans: Plan[]): ListedCall[] {
  const byCall = [
    ...groupBy(plans.flat(), (fault) => `${callOf(fault).id} ${fault.test}`).values(),
  ];
  const descriptions = firstUnique(
    byCall.map(([fault]) => placesOf(fault).map((place) => callPhrase(callOf(fault)) + place)),
  );
  return byCall.map((faults, index) => ({
    testName: faults[0].test,
    description: descriptions[index] ?? '',
    kinds: faults.map(({ kind }) => kind),
  }));
}

/** Ever more exact ways to say where a fault lands. */
function placesOf(fault: Fault): string[] {
  const above = fault.path.slice(0, -1);
  const entry = above[0] ? `, for ${labelOf(above[0])}` : '';
  const between = above.slice(1).map((call) => `, within ${labelOf(call)}`);
  const parent = between.length > 0 ? between.at(-1) + entry : entry && `${entry} itself`;
  const path = between.length > 1 ? between.reverse().join('') + entry : parent;
  const test = fault.test === undefined ? '' : `, in "${fault.test}"`;
  return [
    entry,
    parent,
    path,
    entry + test,
    parent + test,
    path + test,
    `${path}${test} (${callOf(fault).id})`,
  ];
}

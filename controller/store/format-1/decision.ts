import { z } from 'zod';
import { planId } from '../../analysis/search/plan';
import type { Decision } from '../../model/decision';
import { fingerprint } from '../../model/fingerprint';
import { answerFields, normaliser, storedRules, testResult } from '../decision-file/fields';
import { storedInvocation } from '../invocation';
import { reasoned, type SharedFile } from '../shared-file';
import { type Inventory, sketchOf, storedInventory } from './inventory';
import { restorePlan, storedCalls, storedFaults } from './plans';

const schema = z.strictObject({
  ...answerFields,
  cases: z.array(
    z.strictObject({
      faults: storedFaults,
      test: testResult,
      failedChecks: z.array(z.string()).default([]),
      retired: reasoned.optional(),
    }),
  ),
  rules: storedRules,
  outcome: storedInventory,
  normaliser,
  calls: storedCalls,
  run: storedInvocation,
});

export function readFormat1Decision({ as, file }: SharedFile): Decision {
  const { cases, calls, outcome, ...rest } = as(schema);
  const decision: Decision = {
    ...rest,
    file,
    subject: { type: 'sketch', sketch: sketchOf(outcome) },
    cases: cases.map(({ faults, test, failedChecks, retired }) => ({
      plan: restorePlan(faults, calls, file),
      test: { result: test, failedChecks },
      retired,
    })),
  };
  return { ...decision, edited: wasEdited(decision, outcome) || undefined };
}

/**
 * This format has no field for the answer that was signed. The id is made from it, except in the
 * first release's files, where all that shows an edit is a `change` that suits the other answer.
 */
function wasEdited({ id, answer, change, by, at, cases }: Decision, outcome: Inventory): boolean {
  const idWith = (signed: string): string =>
    fingerprint([signed, by, at, fingerprint(outcome), cases.map(({ plan }) => planId(plan))]);
  if (id === idWith(answer)) return false;
  if (id === idWith(answer === 'allow' ? 'forbid' : 'allow')) return true;
  const appMustChange = change === 'app' || change === 'both';
  return appMustChange !== (answer === 'forbid');
}

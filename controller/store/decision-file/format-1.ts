import { isMap } from 'yaml';
import { z } from 'zod';
import { NORMALISER_VERSION } from '../../analysis/identity/name';
import { decisionId } from '../../analysis/judge/decision-id';
import { planPhrase } from '../../analysis/wording/sentences';
import type { Decision, NewDecision } from '../../model/decision';
import { storedInvocation } from '../invocation';
import { reasoned, type SharedFile, sharedText } from '../shared-file';
import {
  answerFields,
  type DecisionFile,
  HEADING,
  normaliser,
  storedRules,
  testResult,
} from './decision-file';
import {
  callsToStore,
  faultsToStore,
  restorePlan,
  storedCalls,
  storedFaults,
} from './format-1-plans';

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
  outcome: z.strictObject({
    customer: z.array(
      z.strictObject({
        request: z.string(),
        got: z.enum(['success', 'client-error', 'server-error', 'nothing']),
        body: z.unknown().optional(),
      }),
    ),
    observations: z.record(z.string(), z.array(z.unknown())),
    unreported: z.array(z.string()).optional(),
    crashed: z.array(z.string()).optional(),
  }),
  normaliser,
  calls: storedCalls,
  run: storedInvocation,
});

export const FORMAT_1: DecisionFile = {
  read,
  text,
  retire: (document, _decision, index, retired) =>
    document.setIn(['cases', index, 'retired'], document.createNode(retired)),
};

function read({ as, file }: SharedFile): Decision {
  const { cases, calls, outcome, ...rest } = as(schema);
  const decision: Decision = {
    ...rest,
    file,
    subject: { type: 'inventory', inventory: outcome },
    cases: cases.map(({ faults, test, failedChecks, retired }) => ({
      plan: restorePlan(faults, calls, file),
      test: { result: test, failedChecks },
      retired,
    })),
  };
  return { ...decision, edited: wasEdited(decision) || undefined };
}

/**
 * This format has no field for the answer that was signed. The id is made from it, except in the
 * first release's files, where all that shows an edit is a `change` that suits the other answer.
 */
function wasEdited(decision: Decision): boolean {
  const { id, answer, change } = decision;
  if (id === decisionId(decision)) return false;
  if (id === decisionId({ ...decision, answer: answer === 'allow' ? 'forbid' : 'allow' }))
    return true;
  const appMustChange = change === 'app' || change === 'both';
  return appMustChange !== (answer === 'forbid');
}

function text(decision: NewDecision): string {
  const { id, answer, reason, by, agent, at, change, says, subject, cases, run } = decision;
  const plans = cases.map(({ plan }) => plan);
  const data = {
    ...{ id, answer, reason, by, agent, at, change, says },
    cases: cases.map(({ plan, test }) => ({
      faults: faultsToStore(plan),
      test: test.result,
      ...(test.failedChecks.length > 0 && { failedChecks: test.failedChecks }),
    })),
    outcome: subject.type === 'inventory' ? subject.inventory : undefined,
    normaliser: NORMALISER_VERSION,
    calls: callsToStore(plans),
    run,
  };
  return sharedText(1, data, (document) => {
    document.commentBefore = HEADING;
    plans.forEach((plan, index) => {
      const node = document.getIn(['cases', index], true);
      if (isMap(node))
        node.commentBefore = ` ${planPhrase(plan).replace(/\p{C}|\p{Zl}|\p{Zp}/gu, ' ')}`;
    });
  });
}

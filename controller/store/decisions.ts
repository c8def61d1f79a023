import { isMap, isSeq } from 'yaml';
import { z } from 'zod';
import { NORMALISER_VERSION } from '../analysis/identity/name';
import { callOf, faultsById } from '../analysis/search/plan';
import { planPhrase } from '../analysis/wording/sentences';
import { sharedFolder } from '../config/folders';
import type { Decision, Reasoned, Rule } from '../model/decision';
import { storedInvocation } from './invocation';
import { editShared, readShared, signature, writeShared } from './shared-file';
import { callsToStore, restorePlan, storedCalls, storedFaults } from './stored-plan';

const reasoned = z.strictObject({ reason: z.coerce.string(), ...signature });

const rule = reasoned.extend({
  service: z.string().optional(),
  operation: z.string().optional(),
  phase: z.enum(['before', 'after']).optional(),
  kinds: z.array(z.string()).optional(),
  maxFaults: z.int().min(1).default(1),
});

const decisionFile = z.strictObject({
  formatVersion: z.int(),
  id: z.string(),
  answer: z.enum(['allow', 'forbid']),
  ...reasoned.shape,
  change: z.enum(['app', 'test', 'both']).optional(),
  says: z.string(),
  cases: z.array(
    z.strictObject({
      faults: storedFaults,
      test: z.enum(['passed', 'failed', 'timed-out']),
      failedChecks: z.array(z.string()).default([]),
      retired: reasoned.optional(),
    }),
  ),
  rules: z.array(rule).default([]),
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
  normaliser: z.int().max(NORMALISER_VERSION, 'it was written by a newer Heckler: upgrade'),
  calls: storedCalls,
  run: storedInvocation,
});

export function readDecisions(root: string): Decision[] {
  return readShared(root, 'decisions', decisionFile).map(({ cases, calls, ...decision }) => ({
    ...decision,
    cases: cases.map(({ faults, test, failedChecks, retired }) => ({
      plan: restorePlan(faults, calls, decision.file),
      test: { result: test, failedChecks },
      retired,
    })),
  }));
}

export function writeDecision(root: string, decision: Omit<Decision, 'file' | 'rules'>): void {
  const { id, answer, reason, by, agent, at, change, says, outcome, cases, run } = decision;
  const plans = cases.map(({ plan }) => plan);
  const subject =
    plans
      .flat()
      .map(callOf)
      .map(({ to, operation }) => `${to} ${operation}`)[0] ?? '';
  const slug = subject
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 48)
    .replace(/^-|-$/g, '');
  const data = {
    id,
    answer,
    reason,
    by,
    agent,
    at,
    change,
    says,
    cases: cases.map(({ plan, test }) => ({
      faults: faultsById(plan),
      test: test.result,
      ...(test.failedChecks.length > 0 && { failedChecks: test.failedChecks }),
    })),
    outcome,
    normaliser: NORMALISER_VERSION,
    calls: callsToStore(plans),
    run,
  };
  writeShared(sharedFolder(root, 'decisions', `${slug}-${id}.yaml`), data, (document) => {
    document.commentBefore =
      ' To change your mind, edit `answer` or delete this file. Your comments are kept.';
    plans.forEach((plan, index) => {
      const node = document.getIn(['cases', index], true);
      if (isMap(node))
        node.commentBefore = ` ${planPhrase(plan).replace(/\p{C}|\p{Zl}|\p{Zp}/gu, ' ')}`;
    });
  });
}

export function addRule({ file }: Decision, added: Rule): void {
  editShared(file, (document) => {
    if (!isSeq(document.get('rules'))) document.set('rules', document.createNode([]));
    document.addIn(['rules'], document.createNode(added));
  });
}

export function retireCase({ file }: Decision, index: number, retired: Reasoned): void {
  editShared(file, (document) =>
    document.setIn(['cases', index, 'retired'], document.createNode(retired)),
  );
}

// Plain data for the tests of decisions.
import { nameCall } from '../../../controller/analysis/identity/name';
import { subjectOf } from '../../../controller/analysis/judge/subject';
import { planId } from '../../../controller/analysis/search/plan';

export const PASSED = { result: 'passed', failedChecks: [] };
export const FAILED = { result: 'failed', failedChecks: [] };

/** Each step is `{ to, operation }`, with whatever else should differ from a plain first HTTP call. */
export function pathOf(...steps) {
  const path = [];
  for (const { hint, ...step } of steps) {
    const from = path.at(-1)?.to ?? 'test';
    const name = { from, protocol: 'http', discriminator: {}, occurrence: 1, ...step };
    path.push({ ...nameCall(path.at(-1)?.id ?? null, name), ...(hint && { hint }) });
  }
  return path;
}

export const BUY = { to: 'shop', operation: 'POST /buy' };
export const CHARGE = { to: 'pay', operation: 'POST /charges' };
export const TEXT = { to: 'sms', operation: 'POST /texts' };

export const faultAt = (call, kind = 'error', entry = BUY) => ({ kind, path: pathOf(entry, call) });

export function differenceOf(request) {
  const usual = { request: 'shop POST /buy', got: 'success', reply: [], effects: [] };
  const requests = request ? [{ ...usual, ...request }] : [];
  return { format: 2, requests, counts: [], requestCount: 1 };
}

export const cleanFailure = (status = '502') =>
  differenceOf({ got: 'server-error', status, harm: 'clean-failure' });

export const extraRecord = (record) =>
  differenceOf({
    harm: 'wrong-reply',
    effects: [{ name: 'Voucher', type: 'extra', count: 1, record, source: 'store', noun: 'row' }],
  });

export function executionOf(plan, outcome, test = PASSED) {
  const calls = plan.flatMap(({ kind, path }) =>
    path.map((step, depth) => ({
      ...step,
      parent: path[depth - 1]?.id ?? null,
      ...(depth === path.length - 1 && { fault: kind }),
    })),
  );
  return { id: planId(plan), plan, outcome, test, calls, troubles: [] };
}

let made = 0;

export function decisionOf(answer, outcome, plans, more = {}) {
  return {
    id: `d${made++}`,
    answer,
    reason: 'A reason',
    by: 'the test',
    at: '2026-01-01T00:00:00.000Z',
    says: 'something happens',
    subject: outcome && subjectOf(outcome),
    cases: plans.map((plan) => ({ plan, test: PASSED })),
    rules: [],
    run: { flags: {} },
    file: 'a.yaml',
    ...more,
  };
}

export const policyOf = (answer, harm, faults = {}) =>
  decisionOf(answer, undefined, [], { subject: { type: 'harm', harm, faults } });

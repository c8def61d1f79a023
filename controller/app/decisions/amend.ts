// What a person can record about a decision, a case or a control after the fact.
import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { fitsRule } from '../../analysis/judge/fault-scope';
import { planId } from '../../analysis/search/plan';
import { planPhrase } from '../../analysis/wording/sentences';
import type { Decision, Rule } from '../../model/decision';
import { addRule, readDecisions, retireCase } from '../../store/decisions';
import { readFailures, removeFailure } from '../../store/failures';
import { shown } from '../../store/files';
import { writeWaiver } from '../../store/waivers';
import { currentRuns, judgeRun } from '../judged-runs';
import { findDecision } from './find';
import { validInput } from './input';
import { signedReason } from './signature';

const ruleInput = z.object({
  service: z.string().optional(),
  operation: z.string().optional(),
  phase: z.enum(['before', 'after']).optional(),
  only: z.array(z.string()).optional(),
  maxFaults: z.int().min(1).default(1),
});

export function widen(
  root: string,
  id: string,
  given: unknown,
): { decision: Decision; file: string; rule: Rule } {
  const { only: kinds, ...faults } = validInput(ruleInput, given);
  const rule = { ...faults, kinds, ...signedReason(root, given) };
  const [decision] = findDecision(root, id);
  if (decision.subject.type === 'harm') {
    throw new HecklerError(
      'rule-misses',
      `The decision ${id} is a policy, which has no cases to widen.`,
      `Record a wider one with \`heckler decide --harm ${decision.subject.harm}\`.`,
    );
  }
  rule.kinds?.forEach(parseFault);
  // A rule that misses the very cases that prompted it is a typing error.
  if (!decision.cases.some(({ plan }) => fitsRule(rule, plan))) {
    const cases = decision.cases.map(({ plan }) => planPhrase(plan)).join('\n');
    throw new HecklerError(
      'rule-misses',
      "The rule covers none of the decision's own cases.",
      'Check --service, --operation, --phase and --only against those listed.',
      cases,
    );
  }
  addRule(decision, rule);
  return { decision, file: shown(decision.file), rule };
}

/** Stops replaying some cases. A decided one stays in its file, with the reason. */
export function retire(root: string, ids: string[], given: unknown): void {
  const retired = signedReason(root, given);
  const decided = readDecisions(root).flatMap((decision) =>
    decision.cases.flatMap(({ plan, retired: earlier }, index) =>
      ids.includes(planId(plan)) && !earlier ? { decision, index, plan } : [],
    ),
  );
  const failures = readFailures(root).filter(({ plan }) => ids.includes(planId(plan)));
  const found = [...decided, ...failures].map(({ plan }) => planId(plan));
  const unknown = ids.find((id) => !found.includes(id));
  if (unknown !== undefined) {
    throw new HecklerError(
      'unknown-case',
      `There is no retained case "${unknown}".`,
      'List them with `heckler summary`.',
    );
  }
  for (const { decision, index } of decided) retireCase(decision, index, retired);
  failures.forEach(removeFailure);
}

/** Returns the file that holds the waiver. */
export function waive(root: string, id: string, given: unknown): string {
  const reasoned = signedReason(root, given);
  const survivors = currentRuns(root).flatMap(
    (run) => judgeRun(root, run).result.controls.survivors,
  );
  const survivor = survivors.find((known) => known.id === id && known.waiver === undefined);
  if (!survivor)
    throw new HecklerError(
      'unknown-control',
      `No unwaived control "${id}" survived in the last run.`,
      'List them with `heckler questions`.',
    );
  return shown(writeWaiver(root, { control: id, change: survivor.change, ...reasoned }));
}

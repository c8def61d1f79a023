// What a person can record about a decision, a case or a control after the fact.
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { fitsRule } from '../../analysis/judge/coverage';
import { planId } from '../../analysis/search/plan';
import { planPhrase } from '../../analysis/wording/sentences';
import type { Decision, Reasoned, Rule } from '../../model/decision';
import { addRule, readDecisions, retireCase } from '../../store/decisions';
import { readFailures, removeFailure } from '../../store/failures';
import { writeWaiver } from '../../store/waivers';
import { currentRuns, judgeRun } from '../judged-runs';

export function widen(root: string, id: string, rule: Rule): Decision {
  const decision = readDecisions(root).find((known) => known.id === id);
  if (!decision)
    throw new HecklerError(
      'unknown-decision',
      `There is no decision "${id}".`,
      'List them with `heckler summary`.',
    );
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
  return decision;
}

/** Stops replaying a case. A decided one stays in its file, with the reason. */
export function retire(root: string, id: string, retired: Reasoned): void {
  const decided = readDecisions(root).flatMap((decision) =>
    decision.cases.flatMap((known, index) =>
      planId(known.plan) === id && !known.retired ? { decision, index } : [],
    ),
  );
  if (decided.length === 0 && !readFailures(root).some(({ plan }) => planId(plan) === id)) {
    throw new HecklerError(
      'unknown-case',
      `There is no retained case "${id}".`,
      'List them with `heckler summary`.',
    );
  }
  for (const { decision, index } of decided) retireCase(decision, index, retired);
  removeFailure(root, id);
}

export function waive(root: string, id: string, reasoned: Reasoned): string {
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
  return writeWaiver(root, { control: id, change: survivor.change, ...reasoned });
}

// Turns a decision of format 1 into format 2, given what its cases show in each.
import type { DecidedCase, Decision, NewDecision, Subject } from '../../model/decision';
import type { Difference } from '../../model/difference';
import type { Execution } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Inventory } from '../../model/outcome';
import type { Plan } from '../../model/plan';
import { isSameResult } from '../judge/coverage';
import { subjectId, subjectOf } from '../judge/subject';
import { outcomeId } from '../outcome/outcome-id';
import { sketchOf } from '../outcome/sketch';
import { isConclusive } from '../search/plan';
import { describeOutcome } from '../wording/outcomes';
import { showsUnseenHarm } from './unseen-harm';

/** One plan, run once in each format. */
export interface Replayed {
  /** As format 2 names it. */
  plan: Plan;
  before?: Execution;
  after?: Execution;
}

export type Lapse = 'unknown' | 'no-longer-occurs' | 'unseen-harm';

export interface Conversion {
  /** Several, where the closer comparison tells its cases apart. The first keeps the id. */
  decisions: NewDecision[];
  /** The cases of an allowance that none of them covers. */
  lapsed: { plan: Plan; lapse: Lapse }[];
}

interface Converted extends DecidedCase {
  subject: Subject;
  says: string;
}

export function convert(
  decision: Decision,
  healthy: Inventory,
  replayOf: (plan: Plan) => Replayed,
): Conversion {
  const { subject, answer, cases } = decision;
  if (subject.type !== 'inventory') return { decisions: [decision], lapsed: [] };
  // A forbidden outcome cannot be replayed once the app is repaired, and must stay forbidden.
  const sketch: Subject = { type: 'sketch', sketch: sketchOf(subject.inventory, healthy) };
  const converted: Converted[] = [];
  const lapsed: Conversion['lapsed'] = [];

  for (const decided of cases.filter(({ retired }) => !retired)) {
    const replayed = replayOf(decided.plan);
    const seen = recurrenceOf(decided, replayed, subject.inventory, healthy, answer);
    if (typeof seen !== 'string') {
      const { plan, outcome, test } = seen;
      const says = describeOutcome(outcome, outcome).clause;
      // An allowance goes on covering the failed checks that it was given for.
      const ended = test.result === 'passed' ? decided.test : test;
      converted.push({ plan, test: ended, subject: subjectOf(outcome), says });
    } else if (answer === 'forbid') {
      converted.push({ ...decided, plan: replayed.plan, subject: sketch, says: decision.says });
    } else lapsed.push({ plan: decided.plan, lapse: seen });
  }

  const groups = [...groupBy(converted, (one) => subjectId(one.subject)).values()].map((group) => ({
    subject: group[0].subject,
    says: group[0].says,
    cases: group.map(({ plan, test }): DecidedCase => ({ plan, test })),
  }));
  if (groups.length === 0 && answer === 'forbid')
    groups.push({ subject: sketch, says: decision.says, cases: [] });
  groups[0]?.cases.push(...cases.filter(({ retired }) => retired));

  const decisions = groups.map((group, at) => ({
    ...decision,
    ...group,
    id: at === 0 ? decision.id : fingerprint([decision.id, at]),
  }));
  return { decisions, lapsed };
}

/** The execution that shows in format 2 what was decided on, or why there is none. */
function recurrenceOf(
  decided: DecidedCase,
  { before, after }: Replayed,
  inventory: Inventory,
  healthy: Inventory,
  answer: Decision['answer'],
): Execution | Lapse {
  if (!before || !after || !isConclusive(before) || !isConclusive(after)) return 'unknown';
  // Nothing says which of several endings is the one that was decided on.
  if (before.otherRuns ?? after.otherRuns) return 'unknown';
  if (outcomeId(before.outcome) !== outcomeId(inventory)) return 'no-longer-occurs';
  if (answer === 'forbid') return after;
  if (after.test.result !== 'passed' && !isSameResult(decided.test, after.test))
    return 'no-longer-occurs';
  return showsUnseenHarm(after.outcome as Difference, inventory, healthy) ? 'unseen-harm' : after;
}

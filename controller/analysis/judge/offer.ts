import { groupBy } from '../../model/group';
import type { PolicyOffer } from '../../model/result/decision';
import { harmOf } from '../outcome/outcome-id';
import { plural } from '../wording/quantities';
import { type Coverage, forbidsHarm } from './coverage';
import { isOpen, type Judged } from './judged';

/** The one harm that most teams accept wherever it occurs. */
const HARM = 'clean-failure';

export function policyOffer(all: Judged[], coverage: Coverage): PolicyOffer | undefined {
  const wouldAllow = ({ execution: { plan, outcome } }: Judged): boolean =>
    harmOf(outcome) === HARM &&
    !coverage.about(plan).some(({ decision }) => forbidsHarm(decision, HARM));
  const closes = [...groupBy(all.filter(isOpen), ({ outcome, question }) => question ?? outcome)]
    .filter(([, group]) => group.every(wouldAllow))
    .map(([question]) => question);
  if (closes.length === 0) return undefined;
  return {
    harm: HARM,
    answer: 'allow',
    closes,
    sentence: `If an error that leaves nothing behind is always acceptable, one answer closes ${plural(closes.length, 'question')}.`,
    command: `heckler decide --harm ${HARM} allow --reason "..."`,
  };
}

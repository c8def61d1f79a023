import { fingerprint } from '../../model/fingerprint';
import type { Outcome } from '../../model/outcome';

/** Also the id of the question that asks about it. */
export const outcomeId = (outcome: Outcome): string => fingerprint(outcome);

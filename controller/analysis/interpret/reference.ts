import { REDACTED, type Redactor } from '../../../wire/redaction';
import type { Call } from '../../model/call';
import type { Finished } from '../../model/execution';
import type { Lessons } from '../../model/recording';
import type { Naming } from '../identity/naming';
import { withGapsOpen } from '../identity/patterns';
import type { DifferenceBaseline } from '../outcome/finding/baseline';
import type { Volatility } from './replies';

/** Everything learned from the healthy runs. It is plain data, so that other machines can use it. */
export interface Reference extends Lessons {
  naming: Naming;
  /** Of the replies between services, which are evidence and no part of the outcome. */
  volatility: Volatility;
  basis: 'observations' | 'stores' | 'writes';
  /** What outcomes are compared with. */
  baseline: DifferenceBaseline;
  /** The healthy execution's, without their hints. They say where a call is held for other work. */
  calls?: Call[];
}

export interface Established {
  reference: Reference;
  healthy: Finished;
  /** Where the replies to its calls differed between healthy runs. Absent after only one. */
  varying?: Record<string, string[]>;
  /** Sentences for the user. */
  notices: string[];
}

/** Without samples and secrets, which another machine takes from healthy runs of its own. */
export function referenceToShare({ baseline, ...rest }: Reference, redactor: Redactor): Reference {
  const bare = { ...baseline, samples: [], variations: undefined };
  const whole = { ...rest, baseline: bare, healthyReply: undefined, exactNames: undefined };
  const shared = redactor.names(whole) as Reference;
  return { ...shared, noise: withGapsOpen(shared.noise) };
}

/** Whether it lost a secret on its way, so that calls cannot be named by it. */
export const hasGaps = (shared: Reference): boolean => JSON.stringify(shared).includes(REDACTED);

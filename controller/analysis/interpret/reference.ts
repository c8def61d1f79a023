import type { Finished } from '../../model/execution';
import type { CustomerReply } from '../../model/outcome';
import type { Lessons } from '../../model/recording';
import type { Naming } from '../identity/naming';
import type { Volatility } from '../outcome/format-1/volatility';

/** Everything learned from the healthy runs. It is plain data, so that other machines can use it. */
export interface Reference extends Lessons {
  naming: Naming;
  volatility: Volatility;
  basis: 'observations' | 'writes';
  /** The observations that the healthy test reports itself. */
  reported: string[];
  /** What the healthy customer got, for a control that pretends success. */
  customer: CustomerReply[];
}

export interface Established {
  reference: Reference;
  healthy: Finished;
  /** Sentences for the user. */
  notices: string[];
}

import type { Effect } from '../../../model/outcome';

/** An effect with the figures that its words were made from. */
export interface CountedEffect extends Effect {
  /** Null when the test did not report it. */
  count: number | null;
  healthyCount: number;
  /** Its records are shown with their amounts. */
  isMoney: boolean;
}

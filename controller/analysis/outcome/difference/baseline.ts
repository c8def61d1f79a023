// The comparison of format 2, from a run to an outcome that is fit to be stored.
import type { Redactor } from '../../../../wire/redaction';
import type { Difference } from '../../../model/difference';
import type { ControlRun } from '../../../model/execution';
import {
  asTables,
  type Compared,
  type NamedRun,
  observationsOf,
  redactTables,
} from '../snapshot/named-run';
import type { Snapshot } from '../snapshot/snapshot';
import { type Lens, takeSnapshot } from '../snapshot/take';
import { learnBalances, showsBalances, withBalances } from './balances';
import { differ } from './differ';
import { essenceOf, outlineOf } from './essence';
import {
  agreed,
  hasNovelWords,
  presentable,
  type SeenValues,
  withTimesDescribed,
} from './novel-values';
import { asIfFailed, asIfSucceeded } from './pretence';

export interface DifferenceBaseline {
  lens: Lens;
  /** The healthy runs. They are not redacted, so they never leave this process. */
  samples: Snapshot[];
}

/** One run, set against the healthy ones. It is not redacted. */
export interface Contrasted {
  run: NamedRun;
  snapshot: Snapshot;
  difference: Difference;
}

const rawDifference = ({ samples }: DifferenceBaseline, snapshot: Snapshot): Difference =>
  withTimesDescribed(differ(samples, snapshot), snapshot.period);

export function contrast(baseline: DifferenceBaseline, run: NamedRun): Contrasted {
  const snapshot = takeSnapshot(run, baseline.lens);
  return { run, snapshot, difference: rawDifference(baseline, snapshot) };
}

export function isUnsettled(
  { samples }: DifferenceBaseline,
  { difference }: Contrasted,
  seen: SeenValues,
): boolean {
  return (
    hasNovelWords(difference, samples, seen) || showsBalances(learnBalances(samples), difference)
  );
}

/** Each of two runs of one plan, with what the pair shows: which values vary, and how balances move. */
export function settle(
  baseline: DifferenceBaseline,
  first: Contrasted,
  second: Contrasted,
): [Contrasted, Contrasted] {
  const balances = learnBalances(baseline.samples);
  const isMeasured = [first, second].every(({ difference }) => showsBalances(balances, difference));
  const measured = (difference: Difference): Difference =>
    isMeasured ? withBalances(difference, balances, [first.snapshot, second.snapshot]) : difference;

  const outline = ({ difference }: Contrasted): string => outlineOf(essenceOf(difference));
  if (outline(first) !== outline(second))
    return [first, { ...second, difference: measured(second.difference) }];
  const difference = measured(agreed(first.difference, second.difference));
  return [
    { ...first, difference },
    { ...second, difference },
  ];
}

export function findDifference(
  baseline: DifferenceBaseline,
  { run, difference: outcome }: Contrasted,
  redactor: Redactor,
): Compared {
  const present = (difference: Difference): Difference => presentable(difference, redactor);

  const controls = run.recording.report.controls.map(
    ({ change, rejected, seen, swapped }): ControlRun => {
      if (rejected) return { change, rejected };
      const snapshot = takeSnapshot(run, baseline.lens, asTables(seen.observations));
      const difference = rawDifference(
        baseline,
        swapped === 'server-error' ? asIfFailed(snapshot) : snapshot,
      );
      const pretends = present({
        ...(swapped === 'success' ? asIfSucceeded(difference) : difference),
        counts: [],
      });
      return { change, rejected, pretends };
    },
  );
  return {
    outcome: present(outcome),
    controls,
    observations: redactTables(observationsOf(run.recording), redactor),
  };
}

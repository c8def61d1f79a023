// The comparison of format 2, from a run to an outcome that is fit to be stored.
import type { Redactor } from '../../../../wire/redaction';
import type { Difference } from '../../../model/difference';
import type { ControlRun } from '../../../model/execution';
import { fingerprint } from '../../../model/fingerprint';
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
  format: 2;
  lens: Lens;
  /** The healthy runs. They are not redacted, so they never leave this process. */
  samples: Snapshot[];
}

const rawDifference = ({ samples }: DifferenceBaseline, snapshot: Snapshot): Difference =>
  withTimesDescribed(differ(samples, snapshot), snapshot.period);

export function isUnsettled(
  baseline: DifferenceBaseline,
  run: NamedRun,
  seen: SeenValues,
): boolean {
  const difference = rawDifference(baseline, takeSnapshot(run, baseline.lens));
  const { samples } = baseline;
  return (
    hasNovelWords(difference, samples, seen) || showsBalances(learnBalances(samples), difference)
  );
}

/** What two runs of one plan come to. */
function settled(baseline: DifferenceBaseline, runs: [Snapshot, Snapshot]): Difference {
  const [first, second] = [rawDifference(baseline, runs[0]), rawDifference(baseline, runs[1])];
  if (outlineOf(essenceOf(first)) !== outlineOf(essenceOf(second))) return first;
  const difference = agreed(first, second);
  const balances = learnBalances(baseline.samples);
  return showsBalances(balances, difference)
    ? withBalances(difference, balances, runs)
    : difference;
}

/** `again` is a second run of the same plan, where the first was unsettled. */
export function findDifference(
  baseline: DifferenceBaseline,
  run: NamedRun,
  redactor: Redactor,
  again?: NamedRun,
): Compared {
  const present = (difference: Difference): Difference => presentable(difference, redactor);
  const first = takeSnapshot(run, baseline.lens);
  const outcome = again
    ? settled(baseline, [first, takeSnapshot(again, baseline.lens)])
    : rawDifference(baseline, first);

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
      return { change, rejected, pretends, outcome: fingerprint(essenceOf(pretends)) };
    },
  );
  return {
    outcome: present(outcome),
    controls,
    observations: redactTables(observationsOf(run.recording), redactor),
  };
}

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
import { differ } from './differ';
import { essenceOf, outlineOf } from './essence';
import { agreed, hasNovelWords, presentable, withTimesDescribed } from './novel-values';
import { asIfFailed, asIfSucceeded } from './pretence';

export interface DifferenceBaseline {
  format: 2;
  lens: Lens;
  /** The healthy runs. They are not redacted, so they never leave this process. */
  samples: Snapshot[];
}

const rawDifference = ({ samples }: DifferenceBaseline, snapshot: Snapshot): Difference =>
  withTimesDescribed(differ(samples, snapshot), snapshot.period);

export function isUnsettled(baseline: DifferenceBaseline, run: NamedRun): boolean {
  return hasNovelWords(rawDifference(baseline, takeSnapshot(run, baseline.lens)), baseline.samples);
}

/** `again` is a second run of the same plan, where the first was unsettled. */
export function findDifference(
  baseline: DifferenceBaseline,
  run: NamedRun,
  redactor: Redactor,
  again?: NamedRun,
): Compared {
  const present = (difference: Difference): Difference =>
    presentable(difference, (value) => redactor.value(value));
  const first = rawDifference(baseline, takeSnapshot(run, baseline.lens));
  const second = again && rawDifference(baseline, takeSnapshot(again, baseline.lens));
  const areAlike = second && outlineOf(essenceOf(first)) === outlineOf(essenceOf(second));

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
    outcome: present(areAlike ? agreed(first, second) : first),
    controls,
    observations: redactTables(observationsOf(run.recording), redactor),
  };
}

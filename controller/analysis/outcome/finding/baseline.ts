// From a run to an outcome that is fit to be stored.
import type { Redactor } from '../../../../wire/redaction';
import type { Difference } from '../../../model/difference';
import type { ControlRun } from '../../../model/execution';
import {
  asTables,
  type Compared,
  type NamedRun,
  observationsOf,
  redactTables,
} from '../history/named-run';
import type { History } from '../history/history';
import { type Lens, historyOf } from '../history/take';
import { learnBalances, showsBalances, withBalances } from './balances';
import type { Variation } from '../explained/variations';
import { findingOf } from './finding';
import { essenceOf, outlineOf } from './essence';
import {
  agreed,
  hasNovelWords,
  onBothSides,
  presentable,
  type SeenValues,
  withTimesDescribed,
} from './novel-values';
import { asIfFailed, asIfSucceeded } from './pretence';

export interface DifferenceBaseline {
  lens: Lens;
  /** The healthy runs. They are not redacted, so they never leave this process. */
  samples: History[];
  /** What further healthy runs have shown to vary. It is not redacted either. */
  variations?: Variation[];
}

/** One run, set against the healthy ones. It is not redacted. */
export interface Contrasted {
  run: NamedRun;
  history: History;
  difference: Difference;
}

export const rawDifference = (
  { samples, variations }: DifferenceBaseline,
  history: History,
): Difference =>
  onBothSides(findingOf(samples, history, { variations }), (it) =>
    withTimesDescribed(it, history.period),
  );

/** `refused` names the faulted request, if its reply is known to tell of a failure. */
export function contrast(
  baseline: DifferenceBaseline,
  run: NamedRun,
  refused?: string,
): Contrasted {
  const history = historyOf(run, baseline.lens);
  for (const { name, faulted, replies } of history.requests)
    if (faulted && name === refused) for (const reply of replies) reply.isLikeRefusal = true;
  return { run, history, difference: rawDifference(baseline, history) };
}

export function isUnsettled(
  { samples }: DifferenceBaseline,
  contrasted: Contrasted,
  seen: SeenValues,
): boolean {
  return (
    hasNovelWords(contrasted.difference, samples, seen) ||
    showsBalances(learnBalances(samples), contrasted)
  );
}

/** Each of two runs of one plan, with what the pair shows: which values vary, and how balances move. */
export function settle(
  baseline: DifferenceBaseline,
  first: Contrasted,
  second: Contrasted,
): [Contrasted, Contrasted] {
  const balances = learnBalances(baseline.samples);
  const isMeasured = [first, second].every((run) => showsBalances(balances, run));
  const measured = (difference: Difference): Difference =>
    isMeasured ? withBalances(difference, balances, [first.history, second.history]) : difference;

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
      const history = historyOf(run, baseline.lens, asTables(seen.observations));
      const difference = rawDifference(
        baseline,
        swapped === 'server-error' ? asIfFailed(history) : history,
      );
      const pretends = present({
        ...(swapped === 'success' ? asIfSucceeded(difference) : difference),
        counts: [],
        excuses: undefined,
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

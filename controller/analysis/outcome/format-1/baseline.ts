// The comparison of format 1, kept as it was released: its outcomes' ids are in users' decisions.
import type { FirstPass } from '../../../../wire/redaction';
import type { ControlRun } from '../../../model/execution';
import { fingerprint } from '../../../model/fingerprint';
import type { CustomerReply, Tables } from '../../../model/outcome';
import { SUGGEST_RESET } from '../../../model/advice';
import {
  asTables,
  type Compared,
  type NamedRun,
  observationsOf,
  redactTables,
} from '../snapshot/named-run';
import {
  acknowledgedWrites,
  customerReplies,
  normaliseOutcome,
  type RawOutcome,
  tablesOf,
  uncomparedIn,
} from './outcome';
import { learnVolatility, type Volatility } from './volatility';

export interface InventoryBaseline {
  format: 1;
  volatility: Volatility;
  basis: 'observations' | 'writes';
  /** The observations that the healthy test reports itself. */
  reported: string[];
  /** What the healthy customer got, for a control that pretends success. */
  customer: CustomerReply[];
}

/** `replies` are the successful replies of each run's calls, by callee and operation. */
export function learnInventory(
  runs: [NamedRun, NamedRun],
  replies: [Tables, Tables],
  basis: InventoryBaseline['basis'],
  redactor: FirstPass,
): { baseline: InventoryBaseline; notices: string[] } {
  const reported = Object.keys(runs[1].recording.report.observations);
  const before = rawOutcome(runs[0], { basis, reported }, redactor);
  const after = rawOutcome(runs[1], { basis, reported }, redactor);
  const volatility = learnVolatility(
    { ...replies[0], ...tablesOf(before) },
    { ...replies[1], ...tablesOf(after) },
  );
  const outcome = normaliseOutcome(after, volatility);
  const uncompared = uncomparedIn(outcome);
  const notices = [
    fingerprint(normaliseOutcome(before, volatility)) !== fingerprint(outcome) &&
      `Two healthy runs had different outcomes, so some questions may be about that and not about a fault. ${SUGGEST_RESET}`,
    uncompared.length > 0 &&
      `These values changed between healthy runs, so what a fault does to them goes unseen: ${uncompared.join(', ')}.`,
  ].filter((notice) => notice !== false);
  return {
    baseline: { format: 1, volatility, basis, reported, customer: outcome.customer },
    notices,
  };
}

export function takeInventory(
  baseline: InventoryBaseline,
  run: NamedRun,
  redactor: FirstPass,
): Compared {
  const raw = rawOutcome(run, baseline, redactor);
  const controls = run.recording.report.controls.map(
    ({ change, rejected, seen, swapped }): ControlRun => {
      if (rejected) return { change, rejected };
      const observations = {
        ...raw.observations,
        ...redactTables(asTables(seen.observations), redactor),
      };
      const outcome = normaliseOutcome({ ...raw, observations }, baseline.volatility);
      if (swapped === 'success') outcome.customer = baseline.customer;
      else if (swapped)
        outcome.customer = raw.customer.map(({ request }) => ({ request, got: swapped }));
      return { change, rejected, outcome: fingerprint(outcome) };
    },
  );
  return {
    outcome: normaliseOutcome(raw, baseline.volatility),
    controls,
    observations: raw.observations,
  };
}

function rawOutcome(
  { recording, calls }: NamedRun,
  { basis, reported }: Pick<InventoryBaseline, 'basis' | 'reported'>,
  redactor: FirstPass,
): RawOutcome {
  const observed = observationsOf(recording);
  return {
    customer: customerReplies(calls),
    observations: basis === 'writes' ? acknowledgedWrites(calls) : redactTables(observed, redactor),
    unreported: reported.filter((name) => !(name in observed)),
    crashed: recording.crashes.map(({ service }) => service),
  };
}

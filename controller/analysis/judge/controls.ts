import type { Waiver } from '../../model/decision';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { ControlsResult } from '../../model/result/decision';
import { type Coverage, PASSED } from './coverage';
import type { Judged } from './judged';

export function controlsResult(
  all: Judged[],
  coverage: Coverage,
  waivers: Waiver[],
): ControlsResult {
  const controls = all
    .filter(
      ({ execution, verdict }) => execution.test.result === 'passed' && verdict !== 'inconclusive',
    )
    .flatMap(({ execution }) =>
      (execution.controls ?? []).map((control) => ({ ...control, execution })),
    );
  const accepted = controls.filter(({ rejected }) => !rejected);
  const surviving = accepted.filter(({ execution: { plan }, outcome = '' }) => {
    const [decision] = coverage.covering(plan, outcome, PASSED);
    // Full recovery needs no decision to be acceptable.
    return decision
      ? decision.answer === 'forbid'
      : plan.length === 0 || outcome !== coverage.healthyOutcome;
  });

  const survivors = [...groupBy(surviving, ({ change }) => change)].map(([change, group]) => {
    const id = fingerprint(change);
    const waiver = waivers.find(({ control }) => control === id)?.reason;
    return { id, change, executions: group.map(({ execution }) => execution.id), waiver };
  });
  const waived = survivors
    .filter(({ waiver }) => waiver !== undefined)
    .flatMap(({ executions }) => executions).length;
  return {
    offered: coverage.healthy.controls !== null,
    total: controls.length,
    rejected: controls.length - accepted.length,
    exempt: accepted.length - surviving.length,
    waived,
    survived: surviving.length - waived,
    survivors,
  };
}

import type { Decision, Waiver } from '../../model/decision';
import type { Difference } from '../../model/difference';
import { fingerprint } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { ControlsResult } from '../../model/result/decision';
import { lookOf, looksHealthy } from '../outcome/finding/pretence';
import { type Coverage, PASSED } from './coverage';
import type { Judged } from './judged';

/** A control varies only what the test sees, so it stands for every outcome that looks the same there. */
function lookalikesIn(all: Judged[]): (pretended: Difference) => Difference[] {
  const differences = all.map(({ outcome: id, execution: { outcome } }) => ({
    id,
    outcome,
    look: lookOf(outcome),
  }));
  const byLook = groupBy(
    uniqueBy(differences, ({ id }) => id),
    ({ look }) => look,
  );
  return (pretended) => (byLook.get(lookOf(pretended)) ?? []).map(({ outcome }) => outcome);
}

/** A policy that forbids says nothing of what this test should be able to see. */
const speaksOfControls = ({ answer, subject }: Decision): boolean =>
  answer === 'allow' || subject.type !== 'harm';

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
  const lookalikes = lookalikesIn(all);
  const surviving = accepted.filter(({ execution, pretends }) => {
    const { plan } = execution;
    if (!pretends) return true;
    const decision = [pretends, ...lookalikes(pretends)]
      .flatMap((one) => coverage.covering(plan, one, PASSED))
      .find(speaksOfControls);
    // Full recovery needs no decision to be acceptable.
    const isRecovery = looksHealthy(pretends);
    return decision ? decision.answer === 'forbid' : plan.length === 0 || !isRecovery;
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

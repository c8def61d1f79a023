import type { Difference, Harm } from '../../model/difference';
import { canonical } from '../../model/fingerprint';
import type { Effect, Inventory } from '../../model/outcome';
import { effectsOf } from '../outcome/format-1/effects';
import { harmOf } from '../outcome/outcome-id';
import { hasFailed, sketchOf } from '../outcome/sketch';
import { moneyIn } from '../outcome/values/money';

/** Whether the closer comparison finds a harm of which the outcome that was allowed gave no sign. */
export function showsUnseenHarm(
  difference: Difference,
  allowed: Inventory,
  healthy: Inventory,
): boolean {
  const changes = effectsOf(allowed, healthy).map(({ change }) => change);
  const showed = (...kinds: Effect['change'][]): boolean =>
    allowed.unreported !== undefined || changes.some((change) => kinds.includes(change));
  const otherReply = canonical(allowed.customer) !== canonical(healthy.customer);
  const records = Object.values(allowed.observations).flat();
  const leavesMoney = difference.requests
    .flatMap(({ effects }) => effects)
    .some(({ type, money }) => type !== 'missing' && money !== undefined);
  const showedWhatIsLeft = records.some((record) => !leavesMoney || moneyIn(record) !== undefined);

  const signs: Record<Harm, boolean> = {
    doubled: showed('added', 'changed'),
    'half-done': showedWhatIsLeft || showed(),
    'silent-loss': showed('missing', 'changed'),
    'not-healed': false,
    crash: allowed.crashed !== undefined,
    hang: true,
    'wrong-reply': otherReply || showed('added', 'changed'),
    'clean-failure': true,
  };
  const harm = harmOf(difference);
  if (!harm) return false;
  const hasOtherContent = difference.requests.some(({ reply }) => reply.length > 0);
  return (
    !signs[harm] ||
    difference.notHealed === true ||
    (hasOtherContent && !otherReply && harm === 'wrong-reply') ||
    hasFailed(difference) !== sketchOf(allowed, healthy).failed
  );
}

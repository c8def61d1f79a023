// Whether an outcome is like one of which a decision knows only a sketch.
import type { Sketch } from '../../model/decision';
import type { Difference, EffectCount, EffectDifference } from '../../model/difference';
import { canonical } from '../../model/fingerprint';

export const hasFailed = ({ requests }: Difference): boolean =>
  requests.some(
    ({ got, status }) => got === 'nothing' || got === 'waiting' || (got !== 'success' && !!status),
  );

/** Enough to forbid it. What the difference does not count cannot set it apart. */
export function resembles({ failed, records }: Sketch, difference: Difference): boolean {
  return (
    (failed === undefined || failed === hasFailed(difference)) &&
    difference.counts.every(
      (count) => !Object.hasOwn(records, count.name) || isQuantity(records[count.name], count),
    )
  );
}

function isQuantity(
  quantity: Sketch['records'][string] | undefined,
  { amounts, usualAmounts }: EffectCount,
): boolean {
  if (typeof quantity === 'number') return quantity === amounts.length;
  const growth = amounts.length - usualAmounts.length;
  return quantity === (growth === 0 ? 'as-many' : growth < 0 ? 'fewer' : 'more');
}

/** Enough to allow it: nothing differs that the sketch did not show to whoever allowed it. */
export function showsAllOf(sketch: Sketch, difference: Difference): boolean {
  const { requests, counts, crashed, notHealed, stillQueued } = difference;
  if (!resembles(sketch, difference) || (crashed ?? notHealed ?? stillQueued)) return false;
  const errors = new Set(requests.map(({ got }) => (got === 'waiting' ? 'nothing' : got)));
  errors.delete('success');
  if (canonical([...errors].sort()) !== canonical(sketch.errors)) return false;

  const isCounted = (name: string): boolean => Object.hasOwn(sketch.records, name);
  const isUnlisted = ({ name, source, amounts }: EffectCount): boolean =>
    source === 'observation' && amounts.length > 0 && !isCounted(name);
  if (counts.some(isUnlisted)) return false;
  const isGone = (name: string): boolean =>
    counts.every((count) => count.name !== name || count.amounts.length === 0);
  const wasShown = ({ name, type, source }: EffectDifference): boolean => {
    if (type === 'remains' || type === 'doubled') return isCounted(name);
    if (type !== 'missing') return false;
    // A sketch leaves out what had no records, and knows nothing of the stores.
    return errors.size > 0 || isCounted(name) || (isGone(name) && source !== 'store');
  };
  return requests.every(({ reply, effects }) => reply.length === 0 && effects.every(wasShown));
}

// What the two formats can both say of an outcome, by which an upgrade carries a decision across.
import type { Sketch } from '../../model/decision';
import type { Difference } from '../../model/difference';
import type { Inventory } from '../../model/outcome';

type Quantity = Sketch['records'][string];

function quantityOf(count: number, usual: number): Quantity {
  if (count === usual) return 'as-many';
  return count < usual ? 'fewer' : 'more';
}

export function sketchOf(outcome: Inventory, healthy: Inventory): Sketch {
  const isUsual = (request: string, got: string): boolean =>
    healthy.customer.some((reply) => reply.request === request && reply.got === got);
  const names = Object.keys({ ...healthy.observations, ...outcome.observations }).filter(
    (name) => !outcome.unreported?.includes(name),
  );
  const countIn = ({ observations }: Inventory, name: string): number =>
    observations[name]?.length ?? 0;
  return {
    failed: outcome.customer.some(
      ({ request, got }) => got !== 'success' && !isUsual(request, got),
    ),
    records: Object.fromEntries(
      names.map((name) => [name, quantityOf(countIn(outcome, name), countIn(healthy, name))]),
    ),
  };
}

export const hasFailed = ({ requests }: Difference): boolean =>
  requests.some(
    ({ got, status }) => got === 'nothing' || got === 'waiting' || (got !== 'success' && !!status),
  );

/** What the difference does not count cannot set it apart. */
export function fitsSketch({ failed, records }: Sketch, difference: Difference): boolean {
  return (
    failed === hasFailed(difference) &&
    difference.counts.every(
      ({ name, amounts, usualAmounts }) =>
        !Object.hasOwn(records, name) ||
        records[name] === quantityOf(amounts.length, usualAmounts.length),
    )
  );
}

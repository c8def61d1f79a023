import { canonical } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Inventory } from '../../../model/outcome';

/** `<Booking 1 tripId>`: an id that no record owns, and that is named only because it recurs. */
const SHARED_ID = /<[^<>"]+ \d+ (?!\d+>)[^<>"\s]*>/g;

/**
 * The healthy outcome as `outcome` is described against it. An id that recurred only in a reply
 * has no name once that reply is an error, and what holds it has not changed for that.
 */
export function comparableTo(outcome: Inventory, healthy: Inventory): Inventory {
  const answered = healthy.customer.filter(({ request }) =>
    outcome.customer.some((reply) => reply.request === request && reply.got === 'success'),
  );
  if (answered.length === healthy.customer.length) return healthy;
  const uses = groupBy(canonical([answered, healthy.observations]).match(SHARED_ID) ?? [], String);
  return JSON.parse(
    JSON.stringify(healthy).replace(SHARED_ID, (name) =>
      uses.get(name)?.length === 1 ? '<id>' : name,
    ),
  ) as Inventory;
}

import type { Reference } from '../../analysis/interpret/reference';
import { testOf } from '../../analysis/search/plan';
import type { Plan } from '../../model/plan';

/** Finds what belongs to a plan's test, and makes it from that test's reference when first needed. */
export function byTest<Learned extends { reference: Reference }, Made>(
  learned: Learned[],
  make: (own: Learned) => Made,
): (plan: Plan) => Made {
  const made = new Map<Learned, Made>();
  return (plan) => {
    const own = learned.find(({ reference }) => reference.test?.name === testOf(plan));
    if (!own) throw new Error(`The test "${testOf(plan)}" has no reference.`);
    if (!made.has(own)) made.set(own, make(own));
    return made.get(own) as Made;
  };
}

import type { Reference } from '../../analysis/interpret/reference';

/** Finds what belongs to a test, and makes it from that test's reference when first needed. */
export function byTest<Learned extends { reference: Reference }, Made>(
  learned: Learned[],
  make: (own: Learned) => Made,
): (test: string | undefined) => Made {
  const made = new Map<Learned, Made>();
  return (test) => {
    const own = learned.find(({ reference }) => reference.test?.name === test);
    if (!own) throw new Error(`The test "${test}" has no reference.`);
    if (!made.has(own)) made.set(own, make(own));
    return made.get(own) as Made;
  };
}

import type { PathStep } from '../../model/call';
import { canonical } from '../../model/fingerprint';
import type { Fault, Plan } from '../../model/plan';
import { shapeKey } from '../identity/name';

/**
 * Equal for the same faults in any test. Which of a test's entry requests of one kind they land
 * under changes with every test that is added, so only the kind counts.
 */
export const caseKey = (plan: Plan): string => canonical(plan.map(keyOfFault).sort());

function keyOfFault({ kind, path }: Fault): string {
  const keyOfStep = (step: PathStep, depth: number): unknown =>
    depth === 0 && path.length > 1
      ? shapeKey(step)
      : [shapeKey(step), step.discriminator, step.occurrence];
  return canonical([kind, path.map(keyOfStep)]);
}

// A value that is only now and then another, such as a flag that is set for one customer in five, may
// be the same in the few healthy runs that are made at first. Further ones show it.
import type { RequestDifference, ValueChange } from '../../../model/difference';
import { canonical } from '../../../model/fingerprint';

/** A change, with the name of the request whose reply has it, or of the effect. */
export interface Variation extends ValueChange {
  of: string;
}

export const variationsIn = (requests: RequestDifference[]): Variation[] =>
  requests.flatMap(({ request, reply, effects }) => [
    ...reply.map((change) => ({ ...change, of: request })),
    ...effects.flatMap(({ name, changes = [] }) => changes.map((it) => ({ ...it, of: name }))),
  ]);

/** The request ended as usual, and had its usual effects, but with other values in them. */
export const differsOnlyInValues = ({ status, failed, effects }: RequestDifference): boolean =>
  !status && !failed && effects.every(({ type }) => type === 'changed');

/** A number that varies is held to being a number, as it is where the first healthy runs show that. */
export const isAmong = (healthy: Variation[], { of, path, type, value }: Variation): boolean =>
  healthy.some(
    (seen) =>
      seen.of === of &&
      seen.path === path &&
      seen.type === type &&
      (canonical(seen.value) === canonical(value) ||
        (type === 'changed' && typeof seen.value === 'number' && typeof value === 'number')),
  );

// An ORM names every column in its statements, so a new column gives each of them another name.
import { traitsOf } from '../../../wire/protocols';
import type { Call, CallName } from '../../model/call';
import { canonical } from '../../model/fingerprint';
import { shapeKey } from './name';

/** The first attempt at the one statement among `siblings` that is `stored` with further columns. */
export function withOtherColumns(stored: CallName, siblings: Call[]): Call | undefined {
  const withoutColumns = traitsOf(stored.protocol).statements?.withoutColumns;
  if (!withoutColumns || siblings.some((call) => shapeKey(call) === shapeKey(stored)))
    return undefined;
  // Parameters are known by their places, which a new column shifts.
  const keyOf = (call: CallName): string =>
    canonical([
      shapeKey({ ...call, operation: withoutColumns(call.operation) }),
      Object.values(call.discriminator).sort(),
    ]);
  const matches = siblings.filter(
    (call) =>
      call.occurrence === 1 &&
      keyOf(call) === keyOf(stored) &&
      namesAllOf(call.operation, stored.operation),
  );
  return matches.length === 1 ? matches[0] : undefined;
}

/** Of a statement that was cut short, the last words may have been pushed out. */
function namesAllOf(operation: string, earlier: string): boolean {
  const words = new Set(operation.match(/\w+/g));
  return operation.endsWith('…') || (earlier.match(/\w+/g) ?? []).every((word) => words.has(word));
}

// A counter or a balance is compared by how far it moved, since nothing may ever reset it.
import type { ValueChange } from '../../../model/difference';
import { isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';

const NUMERAL = /^-?\d+(\.\d+)?$/;
const DECIMALS_KEPT = 6;

/** How far each number of a record moved in its execution, by path. */
export type Movements = Map<string, number>;

interface Moved {
  before?: unknown;
  value: unknown;
}

export function movementsOf({ before, value }: Moved): Movements {
  const movements: Movements = new Map();
  const visit = (was: unknown, is: unknown, path: string): void => {
    if (isRecord(was) && isRecord(is)) {
      for (const key of Object.keys(is).filter((name) => !isIdKey(name))) {
        visit(was[key], is[key], path === '' ? key : `${path}.${key}`);
      }
    } else if (isNumeral(was) && isNumeral(is))
      movements.set(path, distance(String(was), String(is)));
  };
  visit(before, value, '');
  return movements;
}

export const isNumeral = (value: unknown): boolean =>
  (typeof value === 'number' || typeof value === 'string') && NUMERAL.test(String(value));

export function distance(from: string, to: string): number {
  const areIntegers = !from.includes('.') && !to.includes('.');
  if (areIntegers) return Number(BigInt(to) - BigInt(from));
  return Number((Number(to) - Number(from)).toFixed(DECIMALS_KEPT));
}

/** The numbers that moved, and equally far in every healthy run. */
export function steadyMovements(samples: Moved[]): Movements {
  const [first, ...others] = samples.map(movementsOf);
  const steady = [...(first ?? [])].filter(
    ([path, by]) => by !== 0 && others.every((other) => other.get(path) === by),
  );
  return new Map(steady);
}

/** A record with the numbers at these paths set aside. */
export function withoutCounters(value: unknown, paths: string[], path = ''): unknown {
  if (paths.includes(path)) return 0;
  if (paths.length === 0 || !isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      withoutCounters(inner, paths, path === '' ? key : `${path}.${key}`),
    ]),
  );
}

export const movementChange = (path: string, by: number, usual: number): ValueChange => ({
  path,
  type: 'moved',
  value: by,
  usual,
});

/** Whether a number is two or more times the healthy one, as after a repeated increment. */
export function isMultiple({ value, usual }: ValueChange): boolean {
  const times = isNumeral(value) && isNumeral(usual) ? Number(value) / Number(usual) : NaN;
  return times >= 2 && Math.abs(times - Math.round(times)) < 1e-9;
}

/** Only a number that is seen to move from different starts is a counter. A status is given as it is. */
export function unlessCounter(change: ValueChange, seen: Moved, healthy: Moved[]): ValueChange {
  if (change.type !== 'moved') return change;
  const at = (record: unknown): unknown =>
    change.path.split('.').reduce((inner, key) => (isRecord(inner) ? inner[key] : inner), record);
  if (healthy.some(({ before }) => at(before) !== at(seen.before))) return change;
  const usual = at(healthy.at(-1)?.value);
  return { path: change.path, type: 'changed', value: at(seen.value), usual, asMoved: change };
}

// A number that varies between healthy runs may only follow one that the test made up, as a total
// follows a random amount. It has to follow it in the same way under a fault.
import { isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';
import { isNumeral } from './counters';

/** Larger ones are times, which have a rule of their own. */
const LARGEST = 1e9;
const MOST_INPUTS = 200;

/** The numbers that the test sent, by their request and path. */
export type Inputs = Record<string, number>;

export function inputsIn(data: unknown, path: string, key = ''): [path: string, number][] {
  if (isNumeral(data)) {
    return isIdKey(key) || Math.abs(Number(data)) > LARGEST ? [] : [[path, Number(data)]];
  }
  if (!isRecord(data) && !Array.isArray(data)) return [];
  return Object.entries(data)
    .slice(0, MOST_INPUTS)
    .flatMap(([field, inner]) => inputsIn(inner, `${path}.${field}`, field));
}

interface Pair {
  input: number;
  output: number;
}

/** Each is the same in all runs if the relation holds. A ratio allows for rounding to cents. */
const RELATIONS: ((usual: Pair, seen: Pair) => boolean)[] = [
  (usual, seen) => Math.abs(seen.output - seen.input - (usual.output - usual.input)) < 1e-6,
  (usual, seen) => Math.abs(seen.output - (seen.input * usual.output) / usual.input) < 0.006,
];

/**
 * Whether `output` breaks every relation that the healthy `outputs` all have to one of their `inputs`.
 * Two counters in step are no relation, since either may skip.
 */
export function breaksRelation(
  outputs: number[],
  inputs: Inputs[],
  output: number,
  now: Inputs,
): boolean {
  const verdicts = Object.entries(now).flatMap(([path, input]) => {
    const pairs = outputs.map((usual, run) => ({
      input: inputs[run]?.[path] ?? NaN,
      output: usual,
    }));
    const [first] = pairs;
    const steps = pairs.slice(1).map((pair, run) => pair.input - (pairs[run]?.input ?? NaN));
    const isCopy = pairs.every((pair) => pair.input === pair.output);
    if (!first || (new Set(steps).size < 2 && !isCopy)) return [];
    return RELATIONS.filter((holds) => pairs.every((pair) => holds(first, pair))).map((holds) =>
      holds(first, { input, output }),
    );
  });
  return verdicts.length > 0 && !verdicts.includes(true);
}

// A balance that nothing resets differs in every reply, and nobody reads it before the test. How far
// an execution moves it shows only between two runs of the same plan.
import type { Difference, RequestDifference, ValueChange } from '../../../model/difference';
import { isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';
import type { History } from '../history/history';
import { wordTokensOf } from '../values/tokens';
import { distance, isNumeral, movementChange } from '../values/counters';
import { momentOf } from '../values/times';

/** Two steps are the fewest that can be equal. */
const FEWEST_RUNS = 3;
const LONGEST_TEXT = 100_000;

/** A number in a reply, or in an observation that was not read before the test. */
interface Reading {
  request: string;
  path: string;
  numeral: string;
}

/** How far each healthy run moves a balance, by its place. */
export type Balances = Map<string, number>;

/** Every plan of a test asks, and reading its pages is slow. */
const learned = new WeakMap<History[], Balances>();

export function learnBalances(healthy: History[]): Balances {
  if (!learned.has(healthy)) learned.set(healthy, steadyStepsIn(healthy));
  return learned.get(healthy) as Balances;
}

function steadyStepsIn(healthy: History[]): Balances {
  if (healthy.length < FEWEST_RUNS) return new Map();
  const readings = healthy.map(readingsOf);
  const steps = readings.slice(1).map((later, run) => stepsBetween(readings[run], later));
  const isSteady = ([place, step]: [string, number]): boolean =>
    step !== 0 && steps.every((other) => other.get(place) === step);
  return new Map([...(steps[0] ?? [])].filter(isSteady));
}

/** A serial number counts up in steps too, and may skip. It is known by being the id of a record. */
function balancesIn(history: History, balances: Balances): [place: string, Reading][] {
  if (balances.size === 0) return [];
  const ids = new Set([
    ...history.requests.flatMap(({ replies }) => idsIn(replies.at(-1)?.content?.body)),
    ...history.requests.flatMap(({ name, target }) =>
      name.includes(':') ? wordTokensOf(target) : [],
    ),
    ...history.effects.flatMap(({ value, idField }) => idsIn(value, idField)),
  ]);
  return [...readingsOf(history)].filter(([place, { numeral }]) => {
    const step = balances.get(place);
    return step !== undefined && (step < 0 || !ids.has(numeral));
  });
}

function idsIn(data: unknown, idField?: string): string[] {
  if (!isRecord(data) && !Array.isArray(data)) return [];
  return Object.entries(data).flatMap(([field, value]: [string, unknown]) =>
    isNumeral(value) && (field === idField || isIdKey(field)) ? String(value) : idsIn(value),
  );
}

/** Where a request failed, a balance is not expected to move as usual. */
export const showsBalances = (
  balances: Balances,
  { history, difference }: { history: History; difference: Difference },
): boolean =>
  difference.requests.every(({ status, got, failed }) => got === 'success' && !status && !failed) &&
  balancesIn(history, balances).length > 0;

/** Adds each balance that moved otherwise than when healthy between two runs of one plan. */
export function withBalances(
  difference: Difference,
  balances: Balances,
  [first, second]: [History, History],
): Difference {
  const steps = stepsBetween(readingsOf(first), readingsOf(second));
  const requests = [...difference.requests];
  for (const [place, { request, path }] of balancesIn(second, balances)) {
    const [usual = 0, step] = [balances.get(place), steps.get(place)];
    if (step !== undefined && step !== usual)
      addChange(requests, request, movementChange(path, step, usual));
  }
  return { ...difference, requests };
}

function addChange(requests: RequestDifference[], request: string, change: ValueChange): void {
  const known = requests.find((one) => one.request === request);
  const own = known ?? { request, got: 'success', reply: [], effects: [] };
  const harm = own.harm && own.harm !== 'clean-failure' ? own.harm : 'wrong-reply';
  const changed = { ...own, reply: [...own.reply, change], harm };
  if (known) requests[requests.indexOf(known)] = changed;
  else requests.push(changed);
}

function stepsBetween(
  earlier: Map<string, Reading> | undefined,
  later: Map<string, Reading>,
): Balances {
  const steps: Balances = new Map();
  for (const [place, { numeral }] of later) {
    const was = earlier?.get(place);
    if (was) steps.set(place, distance(was.numeral, numeral));
  }
  return steps;
}

function readingsOf({ requests, effects, period }: History): Map<string, Reading> {
  const readings = new Map<string, Reading>();
  const read = (key: string, request: string, value: unknown, path: string): void => {
    if (isNumeral(value)) {
      const numeral = String(value);
      if (!momentOf(numeral, period)) readings.set(`${key} ${path}`, { request, path, numeral });
    } else {
      for (const [name, part] of partsOf(value))
        if (!isIdKey(name)) read(key, request, part, `${path}.${name}`);
    }
  };
  for (const { key, name, replies } of requests)
    read(key, name, replies.at(-1)?.content?.body, 'body');

  const writer = requests.findLast(({ write }) => write) ?? requests.at(-1);
  effects.forEach(({ name, source, before, value }, at) => {
    const wasNotReadBefore = source === 'observation' && before === undefined;
    if (writer && wasNotReadBefore) read(String(at), writer.name, value, name);
  });
  return readings;
}

/** A number within a text is named by the word before it. */
function partsOf(value: unknown): [name: string, part: unknown][] {
  if (typeof value === 'object' && value !== null) return Object.entries(value);
  if (typeof value !== 'string') return [];
  const words = wordTokensOf(value.slice(0, LONGEST_TEXT).replace(/<[^<>]*>/g, ' '));
  const numbers = words.flatMap((word, at): [string, string][] =>
    isNumeral(word) ? [[words[at - 1] ?? '', word]] : [],
  );
  return Object.entries(Object.fromEntries(numbers));
}

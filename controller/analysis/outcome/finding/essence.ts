// The part of a difference that a decision is about.
import type {
  ChangeEssence,
  Difference,
  EffectDifference,
  EffectEssence,
  Essence,
  RequestDifference,
  RequestEssence,
  ValueChange,
} from '../../../model/difference';
import { canonical, compare, fingerprint, isRecord } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';

/** Empty for the healthy outcome. */
export function essenceOf(difference: Difference): Essence {
  const { unreported, crashed, notHealed, stillQueued } = difference;
  // A failure often repeats in every later request of its kind, however many tests there are.
  const requests = inOrder(uniqueBy(difference.requests.map(requestEssence), canonical));
  const essence = { requests: orNone(requests), unreported, crashed, notHealed, stillQueued };
  // Internal records have questions of their own, and tell outcomes apart only where nothing else does.
  const internal = difference.internal?.map(({ name }) => name);
  const isBare = Object.values(essence).every((part) => part === undefined);
  return JSON.parse(JSON.stringify(isBare ? { internal } : essence)) as Essence;
}

function requestEssence({
  request,
  got,
  status,
  gotFirst,
  reply,
  effects,
}: RequestDifference): RequestEssence {
  const head = { request, got, status, gotFirst, reply: changeEssences(reply) };
  if (got === 'success') {
    const unusual = effects.filter(({ type }) => type !== 'remains');
    return { ...head, effects: orNone(inOrder(unusual.map(effectEssence))) };
  }
  if (effects.length > 0 && effects.every(({ type }) => type === 'remains'))
    return { ...head, effects: 'all' };
  // A failed request is known by what it leaves. What it lacks grows with every new feature.
  const failed = status !== undefined || got === 'nothing' || got === 'waiting';
  const left = effects.filter(({ type }) => !failed || type !== 'missing');
  return { ...head, effects: orNone(inOrder(left.map(effectEssence))) };
}

function effectEssence({
  name,
  type,
  count,
  which,
  record,
  changes = [],
}: EffectDifference): EffectEssence {
  return {
    name,
    type,
    count: count > 1 ? count : undefined,
    which,
    record,
    changes: changeEssences(changes),
  };
}

const changeEssences = (changes: ValueChange[]): ChangeEssence[] | undefined =>
  orNone(inOrder(changes.map(({ path, type, value }) => ({ path, type, value }))));

const orNone = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

function inOrder<Item>(items: Item[]): Item[] {
  const keyOf = (item: Item): string => `${canonical(withoutValues(item))} ${canonical(item)}`;
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ item }) => item);
}

/** The fields of an essence that hold data from the app. */
const DATA_FIELDS = ['value', 'record', 'which'];

function withoutValues(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(withoutValues);
  if (!isRecord(part)) return part;
  const fields = Object.entries(part).filter(([field]) => !DATA_FIELDS.includes(field));
  return Object.fromEntries(fields.map(([field, inner]) => [field, withoutValues(inner)]));
}

/** Equal wherever `covers` may hold, so that decisions can be looked up by it. */
export const outlineOf = (essence: Essence): string => fingerprint(withoutValues(essence));

/** Whether all that was decided on is so again. A record may have gained fields since. */
export function covers(decided: Essence, seen: Essence): boolean {
  return outlineOf(decided) === outlineOf(seen) && isWithin(decided, seen);
}

function isWithin(decided: unknown, seen: unknown): boolean {
  if (Array.isArray(decided) && Array.isArray(seen)) {
    const unclaimed: unknown[] = [...seen];
    const claim = (item: unknown): boolean => {
      const at = unclaimed.findIndex((other) => isWithin(item, other));
      return at >= 0 && unclaimed.splice(at, 1).length > 0;
    };
    return decided.length === seen.length && decided.every(claim);
  }
  if (!isRecord(decided) || !isRecord(seen)) return decided === seen;
  const fields = Object.entries(decided);
  if (fields.length === 0) return Object.keys(seen).length === 0;
  return fields.every(([field, value]) => isWithin(value, seen[field]));
}

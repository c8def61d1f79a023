// A decision of format 2 was made on an outcome that held its internal records, and that lacked what
// only later releases can see. It still has to cover that outcome.
import type {
  ChangeEssence,
  Difference,
  EffectDifference,
  EffectEssence,
  Essence,
  RequestDifference,
} from '../../../model/difference';
import { canonical } from '../../../model/fingerprint';
import { REMOVED } from '../history/observed-effects';
import { isMultiple } from '../values/counters';
import { essenceOf } from './essence';
import { differs } from './finding';

/** What format 2 may have made of this outcome, going by what `decided` mentions. */
export function essencesInFormat2(
  outcome: Difference,
  decided: Essence,
  forbids: boolean,
): Essence[] {
  const listed = (decided.requests ?? []).flatMap(({ effects = [] }) =>
    effects === 'all' ? [] : effects,
  );
  const isListed = ({ name, type }: EffectDifference): boolean =>
    listed.some((effect) => effect.name === name && effect.type === type);
  // Any multiple of the usual number was taken for a repeat.
  const retyped = (effect: EffectDifference): EffectDifference =>
    effect.type === 'changed' && effect.changes?.some(isMultiple) && !isListed(effect)
      ? { ...effect, type: 'doubled' }
      : effect;
  const wasSeen = ({ type, excused, records, ofRefused }: EffectDifference): boolean => {
    if (ofRefused) return type === 'doubled';
    return type !== 'repeated' && type !== 'unread' && (!excused || records !== undefined);
  };
  // A table that was taken for a queue's own cannot be told from others now, so only a forbid skips it.
  const mayBeNew = (effect: EffectDifference): boolean =>
    forbids || effect.relayed === true || effect.records !== undefined;

  const keeping = (keeps: (effect: EffectDifference) => boolean, retypes: boolean): Essence => {
    const requests = (outcome.unexplained ?? outcome.requests).map((request) => ({
      ...request,
      effects: [
        ...request.effects
          .filter(({ ofQueue }) => !ofQueue)
          .map(withCounters)
          .map((it) => (retypes ? retyped(it) : it))
          .filter(keeps),
        ...asDecided(decided, request, outcome),
      ],
    }));
    return essenceOf({
      ...outcome,
      internal: undefined,
      requests: requests.filter((it) => it.got !== 'success' || differs(it)),
    });
  };
  return [false, true].flatMap((retypes) => [
    keeping(wasSeen, retypes),
    keeping((effect) => wasSeen(effect) && !effect.relayed, retypes),
    keeping((effect) => isListed(effect) || (wasSeen(effect) && !mayBeNew(effect)), retypes),
  ]);
}

/** Any number that moved was taken for a counter. */
const withCounters = (effect: EffectDifference): EffectDifference => ({
  ...effect,
  changes: effect.changes?.map((change) => change.asMoved ?? change),
});

/**
 * What the decision lists of the test's own clean-up, which is in no history now, and of a queue's
 * own records, where they still differ so. Format 2 compared those of some queues, and not of others.
 */
function asDecided(
  { requests = [] }: Essence,
  { request, failed, effects: seen }: RequestDifference,
  { excuses = [] }: Difference,
): EffectDifference[] {
  const { effects = [] } = requests.find((one) => one.request === request) ?? {};
  const ofQueues = seen.filter(({ ofQueue }) => ofQueue).map(withCounters);
  if (effects === 'all') return ofQueues.filter(({ type }) => type === 'remains');
  const isCleared = ({ name }: EffectEssence): boolean =>
    name.endsWith(REMOVED) && excuses.some(({ about }) => about === name);
  const found = effects
    .filter((effect) => isCleared(effect) || ofQueues.some((row) => isLike(effect, row)))
    .map((it) => ({ count: 1, ...it, noun: it.name, source: 'observation' as const }));
  // Such a list is spelled out only where something else is missing.
  const lacking = failed ? found.map((it) => ({ ...it, type: 'missing' as const })) : [];
  return [...found, ...lacking];
}

/** A description, such as `<varies>`, stands for any value. */
function isLike(decided: EffectEssence, row: EffectDifference): boolean {
  const { name, type, changes = [] } = decided;
  const isOfType = type === row.type || (type === 'doubled' && row.changes?.some(isMultiple));
  const isSeen = ({ path, value }: ChangeEssence): boolean =>
    (row.changes ?? []).some(
      (seen) =>
        seen.path === path &&
        (canonical(seen.value) === canonical(value) || /<[^<>]+>/.test(canonical(value ?? ''))),
    );
  return name === row.name && Boolean(isOfType) && changes.every(isSeen);
}

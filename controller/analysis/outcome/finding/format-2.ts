// A decision of format 2 was made on an outcome that held its internal records, and that lacked what
// only later releases can see. It still has to cover that outcome.
import type {
  Difference,
  EffectDifference,
  Essence,
  RequestDifference,
} from '../../../model/difference';
import { REMOVED } from '../history/observed-effects';
import { QUEUES_OWN } from '../history/take';
import { isMultiple } from '../values/counters';
import { essenceOf } from './essence';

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
  const wasSeen = ({ type, excused, records }: EffectDifference): boolean =>
    type !== 'repeated' && type !== 'unread' && (!excused || records !== undefined);
  // A table that was taken for a queue's own cannot be told from others now, so only a forbid skips it.
  const mayBeNew = (effect: EffectDifference): boolean =>
    forbids || effect.relayed === true || effect.records !== undefined;

  const keeping = (keeps: (effect: EffectDifference) => boolean, retypes: boolean): Essence => {
    const requests = (outcome.unexplained ?? outcome.requests).map((request) => ({
      ...request,
      effects: [
        ...request.effects
          .map(withCounters)
          .map((it) => (retypes ? retyped(it) : it))
          .filter(keeps),
        ...goneFrom(decided, request, outcome),
      ],
    }));
    return essenceOf({ ...outcome, internal: undefined, requests: requests.filter(differs) });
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

/** The test's own clean-up and a queue's rows are in no history now, so they are put back as decided. */
function goneFrom(
  { requests = [] }: Essence,
  { request, failed }: RequestDifference,
  { excuses = [] }: Difference,
): EffectDifference[] {
  const { effects = [] } = requests.find((one) => one.request === request) ?? {};
  const isGone = (name: string): boolean =>
    excuses.some(({ about, because }) =>
      because === QUEUES_OWN
        ? name.replace(/ \((updated|removed)\)$/, '') === about
        : name.endsWith(REMOVED) && name === about,
    );
  const cleared = (effects === 'all' ? [] : effects)
    .filter(({ name }) => isGone(name))
    .map((it) => ({ count: 1, ...it, noun: it.name, source: 'observation' as const }));
  // Such a list is spelled out only where something else is missing.
  const lacking = failed ? cleared.map((it) => ({ ...it, type: 'missing' as const })) : [];
  return [...cleared, ...lacking];
}

const differs = (request: RequestDifference): boolean =>
  Boolean(request.failed ?? request.unexpected ?? request.status ?? request.gotFirst) ||
  request.got !== 'success' ||
  request.reply.length + request.effects.length > 0;

// Internal records are set aside when an outcome is worked out. Those that a person says matter come back here.
import type { EffectDifference, Records, RequestDifference } from '../../model/difference';
import type { Outcome } from '../../model/outcome';
import { harmOfRequest } from '../outcome/finding/harm';

/** The outcome with the differences in the records that `matter` among its effects. */
export function countingRecords(outcome: Outcome, matter: (records: Records) => boolean): Outcome {
  const { internal = [], unexplained = [] } = outcome;
  const names = new Set(internal.filter(matter).map(({ name }) => name));
  if (names.size === 0) return outcome;

  const unmatched = [...outcome.requests];
  const restored = new Set<string>();
  const requests = unexplained.flatMap((whole): RequestDifference[] => {
    const at = unmatched.findIndex(
      ({ request, got, status }) =>
        request === whole.request && got === whole.got && status === whole.status,
    );
    const [shown] = at < 0 ? [] : unmatched.splice(at, 1);
    const effects = whole.effects.flatMap(({ records, ...effect }): EffectDifference[] => {
      if (effect.excused || !records || !names.has(records.name)) return [];
      restored.add(records.name);
      return [effect];
    });
    if (effects.length === 0) return shown ? [shown] : [];
    const base = shown ?? { ...whole, reply: [], effects: [] };
    const request = { ...base, effects: [...base.effects, ...effects] };
    return [{ ...request, harm: harmOfRequest(request) }];
  });
  const rest = internal.filter(({ name }) => !restored.has(name));
  return {
    ...outcome,
    requests: [...requests, ...unmatched],
    internal: rest.length > 0 ? rest : undefined,
  };
}

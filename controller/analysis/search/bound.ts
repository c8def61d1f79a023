import { parseFault } from '../../../wire/faults';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Bound } from '../../model/plan';
import { labelOf } from '../identity/name';
import { fitsGlob } from '../identity/template';

/** The fault kinds within the bound that can land on a call. */
export function kindsFor(call: Call, bound: Bound): string[] {
  const { services, operations } = bound;
  if (services.length > 0 && !services.includes(call.from) && !services.includes(call.to))
    return [];
  if (operations.length > 0 && !operations.some((glob) => fitsOperation(glob, call))) return [];
  // Unread traffic is recorded only where the user opted in, whatever the protocols.
  const isChosen = traitsOf(call.protocol).unread || bound.protocols.includes(call.protocol);
  if (call.parent !== null && !isChosen) return [];

  return bound.faults.filter((text) => {
    const { definition, appliesTo } = parseFault(text);
    if (!appliesTo(call.protocol)) return false;
    return definition.customer ? call.parent === null && call.write : call.parent !== null;
  });
}

export function fitsOperation(glob: string, call: Parameters<typeof labelOf>[0]): boolean {
  return fitsGlob(glob, call.operation) || fitsGlob(glob, labelOf(call));
}

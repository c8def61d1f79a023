import { parseFault } from '../../wire/faults';
import type { Call } from '../execution/execution';
import { labelOf } from '../identity/name';
import { fitsGlob } from '../identity/template';

/** Which plans a search is responsible for. */
export interface Bound {
  /** Customer behaviours among them. */
  faults: string[];
  protocols: string[];
  maxFaults: number | 'all';
  prune: boolean;
  /** Fault only calls from or to these services. Empty: all. */
  services: string[];
  /** Fault only calls whose operation fits one of these globs. Empty: all. */
  operations: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
}

/** The fault kinds within the bound that can land on a call. */
export function kindsFor(call: Call, bound: Bound): string[] {
  const { services, operations } = bound;
  if (services.length > 0 && !services.includes(call.from) && !services.includes(call.to))
    return [];
  if (operations.length > 0 && !operations.some((glob) => fitsOperation(glob, call))) return [];
  // Unread traffic is recorded only where the user opted in, whatever the protocols.
  if (call.parent !== null && call.protocol !== 'tcp' && !bound.protocols.includes(call.protocol))
    return [];

  return bound.faults.filter((text) => {
    const { definition, appliesTo } = parseFault(text);
    if (!appliesTo(call.protocol)) return false;
    return definition.customer ? call.parent === null && call.write : call.parent !== null;
  });
}

export function fitsOperation(glob: string, call: Parameters<typeof labelOf>[0]): boolean {
  return fitsGlob(glob, call.operation) || fitsGlob(glob, labelOf(call));
}

// An entry in the config that matches nothing is most likely mistyped, and would go unnoticed.
import type { CallPattern } from '../../../wire/arming';
import type { CallShape } from '../../../wire/call';
import { withoutApiName } from '../../../wire/protocols';
import type { Finished } from '../../model/execution';
import { fitsGlob } from '../identity/template';
import { fitsOperation } from '../search/bound';
import { nearestSentence } from '../wording/nearest';

const PARTS = ['from', 'to', 'protocol', 'operation'] as const;

interface Selectors {
  services: string[];
  operations: string[];
  include: CallPattern[];
  exclude: CallPattern[];
  writes: CallPattern[];
  reads: CallPattern[];
}

/** One sentence for each entry that matches no call of the healthy execution. */
export function unmatchedEntries(selectors: Selectors, healthy: Finished): string[] {
  const { calls, sightings } = healthy.execution;
  const services = calls.flatMap(({ from, to }) => [from, to]);
  const operations = calls.map(({ operation }) => operation);
  // Sidecars match a pattern against the operation as it was sent, and sight what they leave out.
  const sent = calls.map((call) => ({ ...call, ...healthy.evidence.calls[call.id] }));
  const seen = [...sent, ...sightings].flatMap((call) => [
    call,
    { ...call, operation: withoutApiName(call.protocol, call.operation) },
  ]);
  return [
    ...selectors.services
      .filter((name) => !services.includes(name))
      .map((name) => sentence('services', `"${name}"`, nearestSentence(name, services))),
    ...selectors.operations
      .filter((glob) => !calls.some((call) => fitsOperation(glob, call)))
      .map((glob) => sentence('operations', `"${glob}"`, nearestSentence(glob, operations))),
    ...(['include', 'exclude', 'writes', 'reads'] as const).flatMap((key) =>
      selectors[key].flatMap((pattern) => unmatchedPattern(key, pattern, seen)),
    ),
  ];
}

/** Blames the first part that leaves no call. */
function unmatchedPattern(key: string, pattern: CallPattern, seen: CallShape[]): string[] {
  let left = seen;
  for (const part of PARTS) {
    const glob = pattern[part];
    if (glob === undefined) continue;
    const names = left.map((call) => call[part]);
    left = left.filter((call) => fitsGlob(glob, call[part]));
    if (left.length === 0)
      return [sentence(key, `${part}: "${glob}"`, nearestSentence(glob, names))];
  }
  return [];
}

const sentence = (key: string, entry: string, nearest: string): string =>
  `In \`${key}\`, ${entry} matches no call of the healthy test. ${nearest}`.trim();

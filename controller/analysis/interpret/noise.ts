// Calls that go on whether or not the test does, and so must never be taken for part of it.
import type { CallPattern } from '../../../wire/arming';
import type { CallRecord, CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { groupBy } from '../../model/group';
import type { Traffic } from '../../model/recording';
import { shapeKey } from '../identity/name';
import { shapeOf } from '../identity/naming';
import { patternsFor } from '../identity/patterns';

/** Exporters send only when there has been traffic, so an idle stack does not show them. */
const TELEMETRY: CallPattern[] = [
  '/opentelemetry\\.proto\\.collector\\..*',
  'POST /v1/(traces|metrics|logs)',
  'POST /api/(v2/spans|traces)',
  '(PUT|POST) /v0\\.\\d/traces',
  'POST /loki/api/v1/push',
  'POST /api/\\d+/envelope/?',
].map((operation) => ({ operation: `^${operation}$` }));

export const idleNoise = (seen: CallShape[]): CallPattern[] => [...TELEMETRY, ...patternsFor(seen)];

/** Coarser than a shape, because an id that has not been learned yet makes any call look new. */
const kindOf = ({ from, to, protocol, operation }: CallShape): string =>
  `${from} ${to} ${traitsOf(protocol).operations ? operation.split(' ')[0] : operation}`;

/** The calls of a kind that one healthy run made more often than the other. */
export function unevenCalls(first: Traffic, second: Traffic): CallRecord[] {
  const [before, after] = [groupBy(first.records, kindOf), groupBy(second.records, kindOf)];
  return [...first.records, ...second.records].filter(
    (call) =>
      call.parentKey !== null &&
      before.get(kindOf(call))?.length !== after.get(kindOf(call))?.length,
  );
}

/** Uneven calls that the idle watch missed: absent from one run, or also made with no request. */
export function strayNoise(first: Traffic, second: Traffic): CallPattern[] {
  const keyOf = (call: CallShape): string => shapeKey(shapeOf(call));
  const runs = [first, second].map(({ records }) => new Set(records.map(keyOf)));
  const unprompted = new Set(
    [...first.sightings, ...second.sightings]
      .filter(({ reason }) => reason === 'background')
      .map(keyOf),
  );
  return patternsFor(
    unevenCalls(first, second).filter(
      (call) =>
        (call.attribution === 'inferred' || call.attribution === 'elimination') &&
        (unprompted.has(keyOf(call)) || runs.some((keys) => !keys.has(keyOf(call)))),
    ),
  );
}

import type { CallPattern } from '../../wire/arming';
import type { CallShape } from '../../wire/call';
import { uniqueBy } from '../group';
import { shapeKey } from '../identity/name';
import { templateOf } from '../identity/naming';
import { escapePattern, grammarOf, patternOf } from '../identity/template';

/** A call's shape with its ids normalised, for calls that belong to no execution. */
export function shapeOf(call: CallShape): CallShape {
  const { from, to, protocol } = call;
  return { from, to, protocol, operation: templateOf({ operations: [], literals: [] }, call) };
}

/** Patterns for these calls, whatever ids they carry next time. */
export function noisePatterns(calls: CallShape[]): CallPattern[] {
  const exactly = (text: string): string => `^${escapePattern(text)}$`;
  return uniqueBy(calls.map(shapeOf), shapeKey).map(({ from, to, protocol, operation }) => ({
    from: exactly(from),
    to: exactly(to),
    protocol: exactly(protocol),
    operation: patternOf(grammarOf(protocol), operation),
  }));
}

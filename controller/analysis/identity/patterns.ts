import type { CallPattern } from '../../../wire/arming';
import type { CallShape } from '../../../wire/call';
import { REDACTED } from '../../../wire/redaction';
import { uniqueBy } from '../../model/group';
import { shapeKey } from './name';
import { shapeOf } from './naming';
import { escapePattern, grammarOf, patternOf } from './template';

/** Patterns for these calls, whatever ids they carry next time. */
export function patternsFor(calls: CallShape[]): CallPattern[] {
  const exactly = (text: string): string => `^${escapePattern(text)}$`;
  return uniqueBy(calls.map(shapeOf), shapeKey).map(({ from, to, protocol, operation }) => ({
    from: exactly(from),
    to: exactly(to),
    protocol: exactly(protocol),
    operation: patternOf(grammarOf(protocol), operation),
  }));
}

/** Redacted patterns that match whatever stands where a secret did. */
export const withGapsOpen = (patterns: CallPattern[]): CallPattern[] =>
  patterns.map((pattern) => ({
    ...pattern,
    operation: pattern.operation?.replaceAll(REDACTED, '.+'),
  }));

import type { CallPattern } from '../../wire/arming';
import type { CallShape } from '../../wire/call';
import { withoutApiName } from '../../wire/protocols';

const PARTS = ['from', 'to', 'protocol', 'operation'] as const;

export function anchored(source: string): RegExp {
  return new RegExp(`^(?:${source})$`, 's');
}

/** A test for whether a call fits any of the patterns. */
export function anyOf(patterns: CallPattern[]): (shape: CallShape) => boolean {
  const compiled = patterns.map((pattern) =>
    PARTS.flatMap((part) => {
      const source = pattern[part];
      return source === undefined ? [] : [{ part, expected: anchored(source) }];
    }),
  );
  return (shape) =>
    compiled.some((parts) =>
      parts.every(
        ({ part, expected }) =>
          expected.test(shape[part]) ||
          (part === 'operation' && expected.test(withoutApiName(shape.protocol, shape.operation))),
      ),
    );
}

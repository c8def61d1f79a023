import type { Explanation } from '../../model/result/explanation';

type Calls = Explanation['calls'];

const MOST_CALLS = 25;
const LONGEST_NAME = 120;

const clipped = (text: string): string =>
  text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text;

/** The faulted calls and those around the first of them. One fault in a real app changes hundreds. */
export function callsNearFault(calls: Calls): Calls {
  const start = Math.max(0, calls.findIndex(({ fault }) => fault) - 5);
  return calls
    .filter(
      ({ fault, held }, index) => fault ?? held ?? (index >= start && index < start + MOST_CALLS),
    )
    .map((call) => ({ ...call, operation: clipped(call.operation), label: clipped(call.label) }));
}

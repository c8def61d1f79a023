// What the healthy runs showed that the tests set off, and that no execution will try.
import type { CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { groupBy, uniqueBy } from '../../model/group';
import type { WaitingMessage } from '../../model/late-work';
import type { Untried } from '../../model/project-question';
import { shapeOf } from '../identity/naming';
import { formatMs, listOf, plural } from './quantities';
import { briefOperation } from './sentences';
import { kindKeyOf } from '../late-work/kinds';

const MOST_NAMED = 3;

/** `dueInMs` is absent where the queue does not say when. */
export function untakenJob(call: CallShape, dueInMs: number | undefined): Untried {
  const { operation } = shapeOf(call);
  const name = `${call.from} → ${call.to} ${operation}`;
  const why = dueInMs ? `is due only after ${formatMs(dueInMs)}` : 'was not taken up in time';
  return {
    type: 'waiting-job',
    name,
    text: `The work that follows ${name} ${why}, so it was neither seen nor faulted.`,
    remedy: dueInMs
      ? 'Shorten that delay for the tests, or raise --hold-limit past it.'
      : 'Add its consumer to the stack, or have the tests run it at once.',
  };
}

export const waitingJob = ({ lead, terms }: WaitingMessage): Untried =>
  untakenJob(lead, terms.dueInMs);

/** A store's statements are many and change often, so those of one route and verb are one question. */
export function coldCalls(calls: CallShape[], byWorkers: Set<string>): Untried[] {
  const nameOf = ({ from, to, protocol, operation }: CallShape): string =>
    `${from} → ${to} ${traitsOf(protocol).servesCustomers ? operation : operation.replace(/ .*/s, '').toUpperCase()}`;
  return [...groupBy(uniqueBy(calls, kindKeyOf).map(shapeOf), nameOf)].map(([name, alike]) => {
    const [{ from, to }] = alike;
    const more = alike.length - MOST_NAMED;
    const named = alike.slice(0, MOST_NAMED).map((call) => briefOperation(call));
    const kinds = alike.map(kindKeyOf);
    const which = listOf(more > 0 ? [...named, plural(more, 'other call')] : named);
    return {
      type: 'cold-call',
      name,
      text: `${from} → ${to} ${which} came only in an early healthy run, as when an app keeps the answer, and so went unfaulted.`,
      remedy: 'With --fresh-stack, each execution meets an app that has just started.',
      workerCalls: kinds.every((kind) => byWorkers.has(kind)) ? kinds : undefined,
    };
  });
}

export function unsteadyWrite(call: CallShape): Untried {
  const name = `${call.from} → ${call.to} ${briefOperation(shapeOf(call))}`;
  return {
    type: 'late-call',
    name,
    text: `${name} came well after the test, at no steady time, and so went unfaulted.`,
    remedy:
      'If the test sets it off, give it a fixed delay for the tests. If not, name it in `exclude`.',
  };
}

export const skippedTest = (name: string): Untried => ({
  type: 'skipped-test',
  name,
  text: `The test "${name}" was skipped under Heckler, though its source does not simply switch it off.`,
  remedy:
    'See what its condition needs, such as an address that a HECKLER_URL_ variable now holds.',
});

// What the healthy runs showed that the tests set off, and that no execution will try.
import type { CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { jobNounOf } from '../../../wire/protocols/jobs';
import { groupBy, uniqueBy } from '../../model/group';
import type { WaitingMessage } from '../../model/late-work';
import type { Untried } from '../../model/project-question';
import { shapeOf } from '../identity/naming';
import { wordsIn } from './plain';
import { formatMs, listOfSome, plural } from './quantities';
import { briefOperation } from './sentences';
import { kindKeyOf } from '../late-work/kinds';

const WRITES = 'writes';
const MOST_TABLES_NAMED = 2;
const MOST_WORDS_OF_OPERATION = 4;
const TABLE_READ = /\bfrom (?:only )?(?:[`"]?\w+[`"]?\.)*[`"]?(\w+)/i;

/** Calls of one kind on one route, with no SQL: `shop → db reads of users, roles and 2 more`. */
function callsPhrase(calls: [CallShape, ...CallShape[]]): string {
  const [{ from, to, protocol, operation }] = calls;
  const { statements } = traitsOf(protocol);
  const job = jobNounOf(operation);
  const others = calls.length > 1 ? ` and ${plural(calls.length - 1, 'other call')}` : '';
  if (job) return `${from} → ${to} queue the ${job}${others}`;
  if (
    !statements ||
    !/^\W*(select|insert|update|delete|replace|merge|with)\b.* /i.test(operation)
  ) {
    const words = wordsIn(operation).slice(0, MOST_WORDS_OF_OPERATION);
    return `${from} → ${to} ${words.join(' ')}${others}`;
  }
  const written = calls.flatMap((call) => statements.tablesWritten(call.operation));
  const read = calls.flatMap((call) => TABLE_READ.exec(call.operation)?.[1] ?? []);
  const tables = [...new Set(written.length > 0 ? written : read)];
  const named = listOfSome(tables, MOST_TABLES_NAMED);
  const what = named && `${written.length > 0 ? 'writes to' : 'reads of'} ${named}`;
  return `${from} → ${to} ${what || 'queries'}`;
}

/** `dueInMs` is absent where the queue does not say when. */
export function untakenJob(call: CallShape, dueInMs: number | undefined): Untried {
  const { operation } = shapeOf(call);
  const name = `${call.from} → ${call.to} ${operation}`;
  const why = dueInMs ? `is due only after ${formatMs(dueInMs)}` : 'was not taken up in time';
  return {
    type: 'waiting-job',
    name,
    text: `The work that follows ${callsPhrase([shapeOf(call)])} ${why}, so it was neither seen nor faulted.`,
    remedy: dueInMs
      ? 'Shorten that delay for the tests, or raise --hold-limit past it.'
      : 'Add its consumer to the stack, or have the tests run it at once.',
  };
}

export const waitingJob = ({ lead, terms }: WaitingMessage): Untried =>
  untakenJob(lead, terms.dueInMs);

/** A store's statements are many and change often, so one route's writes, or uses of another verb, are one question. */
function byName(calls: CallShape[]): [name: string, alike: [CallShape, ...CallShape[]]][] {
  const verbOf = ({ protocol, operation }: CallShape): string => {
    const { servesCustomers, statements } = traitsOf(protocol);
    if (servesCustomers) return operation;
    if (statements?.tablesWritten(operation).length) return WRITES;
    return operation.replace(/ .*/s, '').toUpperCase();
  };
  const nameOf = (call: CallShape): string => `${call.from} → ${call.to} ${verbOf(call)}`;
  return [...groupBy(uniqueBy(calls, kindKeyOf).map(shapeOf), nameOf)];
}

export function coldCalls(calls: CallShape[], byWorkers: Set<string>): Untried[] {
  return byName(calls).map(([name, alike]) => {
    const kinds = alike.map(kindKeyOf);
    const [{ from, to, protocol }] = alike;
    const writes = `${from} → ${to} ${WRITES}`;
    return {
      type: 'cold-call',
      name,
      text: `${callsPhrase(alike)} came only in some healthy runs, perhaps for a cache, and went unfaulted.`,
      remedy: 'With --fresh-stack, each execution meets an app that has just started.',
      workerCalls: kinds.every((kind) => byWorkers.has(kind)) ? kinds : undefined,
      partOf: traitsOf(protocol).statements && name !== writes ? writes : undefined,
    };
  });
}

export const partingRequest = (call: CallShape): Untried => ({
  type: 'late-call',
  name: `${call.from} → ${call.to} ${briefOperation(shapeOf(call))}`,
  text: `${callsPhrase([call])} came just as some healthy runs ended and not in others, so its calls went unfaulted.`,
  remedy: 'Have the test wait for its reply.',
});

export const polledCalls = (calls: CallShape[]): Untried[] =>
  byName(calls).map(([name, alike]) => ({
    type: 'polled-call',
    name,
    text: `${callsPhrase(alike)} went unfaulted: a busy poller would hide the same call from a request.`,
    remedy:
      'Slow the poller down for the tests. If no request makes the call, name it in `exclude`.',
  }));

export function unsteadyWrite(call: CallShape): Untried {
  const name = `${call.from} → ${call.to} ${briefOperation(shapeOf(call))}`;
  return {
    type: 'late-call',
    name,
    text: `${callsPhrase([shapeOf(call)])} came well after the test, at no steady time, and so went unfaulted.`,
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

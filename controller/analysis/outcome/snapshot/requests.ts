// What the customer got for each entry request.
import type { CallRecord } from '../../../../wire/call';
import { groupBy } from '../../../model/group';
import type { Identified } from '../../identity/identify';
import { attemptKey } from '../../identity/name';
import { wordTokensOf } from '../values/tokens';
import type { FieldsToCome } from './fields-to-come';
import { contentOfReply } from './reply-content';
import type { SeenReply, SeenRequest } from './snapshot';

const LONGEST_READ = 4096;

/** An entry request, each time that it was polled, and all the calls that it caused. */
export interface RequestTrace {
  key: string;
  entries: [Identified, ...Identified[]];
  caused: Identified[];
}

export function traceRequests(calls: Identified[]): RequestTrace[] {
  const rootOf = new Map<string | null, string>();
  for (const { name, parent } of calls) rootOf.set(name.id, rootOf.get(parent) ?? name.id);
  const inner = calls.filter(({ parent }) => parent !== null);
  const causedBy = groupBy(inner, ({ name }) => rootOf.get(name.id));

  const traces: RequestTrace[] = [];
  const counts = new Map<string, number>();
  // A read of the very same thing, with no write in between, is a poll.
  const openReads = new Map<string, RequestTrace>();
  for (const entry of calls.filter(({ parent }) => parent === null)) {
    const caused = causedBy.get(entry.name.id) ?? [];
    const polled = entry.record.write ? undefined : openReads.get(exactly(entry.record));
    if (polled) {
      polled.entries.push(entry);
      polled.caused.push(...caused);
      continue;
    }
    const attempt = attemptKey(entry.name);
    counts.set(attempt, (counts.get(attempt) ?? 0) + 1);
    const key = `${attempt} ${counts.get(attempt)}`;
    const trace: RequestTrace = { key, entries: [entry], caused: [...caused] };
    traces.push(trace);
    if (entry.record.write) openReads.clear();
    else openReads.set(exactly(entry.record), trace);
  }
  return traces;
}

const exactly = ({ to, operation, query, request }: CallRecord): string =>
  JSON.stringify([to, operation, query, request.body]);

export function seenRequest(
  { key, entries, caused }: RequestTrace,
  earlyReads: Set<string>,
  fieldsToCome: FieldsToCome,
): SeenRequest {
  const [{ name, record }] = entries;
  const causedRecords = caused.map((call) => call.record);
  const held = causedRecords.filter(({ ending }) => ending === 'hold-limit');
  const firstWrite = caused.findIndex(
    (call) => call.record.write && call.record.reply !== null && isLeaf(call, caused),
  );
  const reads = caused.slice(0, firstWrite < 0 ? undefined : firstWrite);
  const readText = reads
    .map((call) => (call.record.write ? '' : call.record.reply?.body))
    .join(' ');
  const faulted = [...entries, ...caused].some((call) => call.record.fault !== undefined);
  return {
    key,
    attempt: attemptKey(name),
    name: `${name.to} ${name.operation}`,
    write: record.write,
    faulted,
    replies: entries.map((entry) => ({
      ...seenReply(entry.record, held),
      early: earlyReads.has(entry.record.key),
      toCome: faulted || record.write ? [] : fieldsToCome(entry.record, causedRecords),
    })),
    readFirst: wordTokensOf(readText.slice(0, LONGEST_READ)),
  };
}

const isLeaf = ({ name }: Identified, calls: Identified[]): boolean =>
  !calls.some(({ parent }) => parent === name.id);

function seenReply(entry: CallRecord, held: CallRecord[]): SeenReply {
  // Only the hold limit ended that wait. Without Heckler, it would have gone on.
  const waitedOut = held.some(
    ({ startedAt, endedAt }) => startedAt >= entry.startedAt && endedAt <= entry.endedAt,
  );
  if (entry.ending === 'reset' && !waitedOut) return { got: 'nothing' };
  const reply = entry.substitute ?? entry.reply;
  if (waitedOut || entry.ending !== 'replied' || !reply) return { got: 'waiting' };
  return { got: reply.class, status: reply.result, content: contentOfReply(entry, reply) };
}

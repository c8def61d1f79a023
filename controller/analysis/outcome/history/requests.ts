// What the customer got for each entry request.
import type { CallRecord, Message } from '../../../../wire/call';
import { contentOf } from '../../../../wire/content';
import { traitsOf } from '../../../../wire/protocols';
import { REDACTED } from '../../../../wire/redaction';
import type { Recording } from '../../../model/recording';
import { attemptKey } from '../../identity/name';
import { routeOf } from '../../identity/route';
import { hasFailed, requestKeyOf } from '../../late-work/kinds';
import { wordTokensOf } from '../values/tokens';
import { earlyReadsIn, lateUpdatesIn } from './racing-reads';
import { isToStore, recordsOf, type RequestTrace } from './events';
import type { SeenReply, SeenRequest } from './history';
import { contentOfReply } from './reply-content';

const LONGEST_READ = 4096;

/** `faultAt` is when the first fault fired, if one did. */
export function seenRequests(
  traces: RequestTrace[],
  recording: Pick<Recording, 'test' | 'blindSpots' | 'storesRead'>,
  faultAt = -Infinity,
): SeenRequest[] {
  const earlyReads = earlyReadsIn(traces, recording.test?.code === 0);
  const lateUpdates = lateUpdatesIn(traces);
  const forms = traces
    .flatMap(({ entries }) => entries.map(({ record }) => record))
    .filter(({ reply }) => reply?.body.includes('<form'));

  return traces.map((trace) => {
    const { key, entries } = trace;
    const [{ name, record }] = entries;
    const caused = trace.caused.map((call) => call.record);
    const held = caused.filter(({ ending }) => ending === 'hold-limit');
    const faulted = recordsOf(trace).some(({ fault }) => fault !== undefined);
    const isMadeUpFor = recordsOf(trace).every((call) => !call.fault || wasRetried(call, caused));
    const endedAt = recordsOf(trace).reduce((last, call) => Math.max(last, call.endedAt), 0);
    return {
      key,
      attempt: attemptKey(name),
      name: `${name.to} ${name.operation}`,
      route: routeOf(name.operation, contentOf(record)),
      target: requestKeyOf(record),
      write: record.write,
      hasCredential: hasSecretHeader(record.request),
      faulted,
      overlaps:
        record.write &&
        traces.some(
          ({ entries: [{ record: other }] }) =>
            other !== record &&
            other.startedAt < record.endedAt &&
            record.startedAt < other.endedAt,
        ),
      beforeFault: !faulted && endedAt < faultAt,
      replies: entries.map(({ record: entry }) => ({
        ...seenReply(entry, held),
        leadsBack: leadsBack(entry, forms),
        early: earlyReads.has(entry.key),
        // What a read lacks after a fault may be that fault's doing, whatever was still to come.
        lateUpdates: (record.write ? [] : lateUpdates(entry, caused)).filter(
          ({ when }) => isMadeUpFor || when === 'before',
        ),
      })),
      readFirst: readFirstIn(trace),
      unread: unreadIn(trace, endedAt, recording),
    };
  });
}

const wasRetried = (faulted: CallRecord, calls: CallRecord[]): boolean =>
  calls.some(
    (call) =>
      call.startedAt > faulted.startedAt &&
      requestKeyOf(call) === requestKeyOf(faulted) &&
      !call.fault &&
      !hasFailed(call),
  );

function seenReply(entry: CallRecord, held: CallRecord[]): SeenReply {
  // Only the hold limit ended that wait. Without Heckler, it would have gone on.
  const waitedOut = held.some(
    ({ startedAt, endedAt }) => startedAt >= entry.startedAt && endedAt <= entry.endedAt,
  );
  if (entry.ending === 'reset' && !waitedOut) return { got: 'nothing' };
  const reply = entry.substitute ?? entry.reply;
  if (waitedOut || entry.ending !== 'replied' || !reply) return { got: 'waiting' };
  return {
    got: reply.class,
    status: reply.result,
    content: contentOfReply(entry, reply),
    givesCredential: hasSecretHeader(reply) || reply.body.includes(REDACTED),
  };
}

const hasSecretHeader = ({ headers }: Message): boolean =>
  headers.some(([, value]) => value.includes(REDACTED));

function leadsBack(entry: CallRecord, forms: CallRecord[]): boolean {
  const pathOf = ({ operation }: CallRecord): string | undefined => operation.split(' ')[1];
  const pathIn = (message: Message | null, header: string): string | undefined => {
    const url = message?.headers.find(([name]) => name.toLowerCase() === header)?.[1];
    const base = `http://app${pathOf(entry) ?? ''}`;
    return url && URL.canParse(url, base) ? new URL(url, base).pathname : undefined;
  };
  const target = entry.reply?.result.startsWith('3') && pathIn(entry.reply, 'location');
  if (!target) return false;
  const earlier = forms.filter(({ endedAt }) => endedAt <= entry.startedAt);
  return [pathIn(entry.request, 'referer'), ...[entry, ...earlier].map(pathOf)].includes(target);
}

function readFirstIn({ caused }: RequestTrace): SeenRequest['readFirst'] {
  const firstWrite = caused.findIndex(
    ({ record, children }) => record.write && record.reply !== null && children.length === 0,
  );
  return caused
    .slice(0, firstWrite < 0 ? undefined : firstWrite)
    .filter(({ record }) => !record.write)
    .map(({ record }) => ({
      service: record.to,
      isStore: isToStore(record),
      words: wordTokensOf(record.reply?.body.slice(0, LONGEST_READ) ?? ''),
    }));
}

/** Bytes in a protocol that nobody reads, and writes that were passed on and never answered. */
function unreadIn(
  { entries: [first], caused }: RequestTrace,
  endedAt: number,
  { blindSpots, storesRead = [] }: Pick<Recording, 'blindSpots' | 'storesRead'>,
): SeenRequest['unread'] {
  const unanswered = caused
    .filter(({ record, children }) => children.length === 0 && mayHaveWritten(record))
    .map(({ record }) => ({ to: record.to, size: Math.max(1, record.request.size) }));
  // Where the user opted in, such bytes are calls, and so effects.
  const tapped = caused.flatMap(({ record }) =>
    traitsOf(record.protocol).unread ? record.to : [],
  );
  const sent = blindSpots
    .flatMap(({ to, outside, sends = [] }) =>
      sends.map((send) => ({ ...send, to: outside ? to : to.replace(/:\d+$/, '') })),
    )
    .filter(({ at, to }) => at >= first.record.startedAt && at <= endedAt && !tapped.includes(to));
  const bytes = new Map<string, number>();
  for (const { to, size } of [...unanswered, ...sent])
    if (!storesRead.includes(to)) bytes.set(to, (bytes.get(to) ?? 0) + size);
  return Object.fromEntries(bytes);
}

const mayHaveWritten = ({ write, reply, fault, rolledBack, delivery }: CallRecord): boolean =>
  write && reply === null && fault === undefined && !rolledBack && !delivery;

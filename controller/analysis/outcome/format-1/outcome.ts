import type { Reply } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { parseFault } from '../../../../wire/faults';
import { compare } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { CustomerReply, Inventory, Tables } from '../../../model/outcome';
import type { Identified } from '../../identity/identify';
import { attemptKey, labelOf } from '../../identity/name';
import { repeats } from './idempotence';
import { mapLeaves } from './leaves';
import { normalise } from './normalise';
import { VARIES } from './reader';
import type { Volatility } from './volatility';

/** An outcome before normalisation. */
export type RawOutcome = Inventory;

/** One reply for each entry request; of a read that the test repeats, only the last. */
export function customerReplies(calls: Identified[]): CustomerReply[] {
  const entries = calls.filter(({ parent }) => parent === null);
  const attempts = groupBy(entries, ({ name, record }) =>
    record.write ? name.id : attemptKey(name),
  );
  return [...attempts.values()]
    .map((group): CustomerReply => {
      const { name } = group[0];
      const { ending, reply, substitute } = (group.at(-1) ?? group[0]).record;
      const request = `${name.to} ${labelOf(name)}`;
      const got = ending === 'replied' ? (substitute ?? reply) : null;
      if (got?.class !== 'success') return { request, got: got?.class ?? 'nothing' };
      return { request, got: 'success', body: bodyOf(got) };
    })
    .sort((a, b) => compare(a.request, b.request));
}

/** A redirect says what happened by where it leads. Its origin may hold a free port. */
function bodyOf({ result, body, headers }: Reply): unknown {
  const location = headers.find(([name]) => name.toLowerCase() === 'location')?.[1];
  return location !== undefined && result.startsWith('3')
    ? { redirect: location.replace(/^https?:\/\/[^/]*/, '') }
    : parseBody(body, headers);
}

/** Stands in for observations where there are none: each write that a dependency acknowledged. */
export function acknowledgedWrites(calls: Identified[]): Tables {
  const writes = calls.filter(
    ({ parent, record }) => parent !== null && record.write && record.reply?.class === 'success',
  );
  const byName = groupBy(writes, ({ name }) => `${name.to} ${labelOf({ ...name, occurrence: 1 })}`);
  return Object.fromEntries(
    [...byName].map(([name, group]) => [
      name,
      group
        .filter(({ record }, at) => at === 0 || !repeats(record, group[at - 1]?.record ?? record))
        // The dependency answered both deliveries of a duplicate, though only one reply is recorded.
        .flatMap(({ record }) =>
          Array<string>(record.fault ? parseFault(record.fault).interference.deliveries : 1).fill(
            'acknowledged',
          ),
        ),
    ]),
  );
}

const replyTable = ({ request }: CustomerReply): string => `reply to ${request}`;

export function tablesOf({ customer, observations }: RawOutcome): Tables {
  const replies = customer
    .filter(({ got }) => got === 'success')
    .map((reply) => [replyTable(reply), [reply.body]]);
  return { ...observations, ...(Object.fromEntries(replies) as Tables) };
}

/** The paths of the numbers, flags and lists that normalising left out. */
export function uncomparedIn(outcome: Inventory): string[] {
  const paths = new Set<string>();
  for (const [table, records] of Object.entries(tablesOf(outcome))) {
    for (const record of records)
      mapLeaves(record, table, ({ path, value }) => value === VARIES && paths.add(path));
  }
  return [...paths];
}

export function normaliseOutcome(raw: RawOutcome, volatility: Volatility): Inventory {
  const names = Object.keys(raw.observations);
  const tables = normalise(tablesOf(raw), names, volatility);
  return {
    customer: raw.customer.map((reply) =>
      reply.got === 'success' ? { ...reply, body: tables[replyTable(reply)]?.[0] } : reply,
    ),
    // Leaving out what is empty lets a decision outlive a new observation that stays empty.
    observations: Object.fromEntries(
      names
        .map((name) => [name, tables[name] ?? []] as const)
        .filter(([, records]) => records.length > 0),
    ),
    ...(raw.unreported?.length && { unreported: [...raw.unreported].sort() }),
    ...(raw.crashed?.length && { crashed: [...new Set(raw.crashed)].sort() }),
  };
}

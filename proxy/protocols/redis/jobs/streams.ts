// A Redis stream is a queue once a consumer group reads it. Its entries count as taken when they
// are handed over, as a list's items do, since a consumer need never acknowledge them.
import { pairsOf } from '../../../../wire/pairs';
import { asData, type DeliveredJob, tieOf } from '../../jobs/job';
import type { Handout } from '../../jobs/open-jobs';
import type { RedisCommand } from '../commands';
import type { RedisValue, ValueReader } from '../value';

/** In XADD, these options are followed by a number that looks like an entry's id. */
const TAKES_A_NUMBER = /^(MAXLEN|MINID|LIMIT|[=~])$/i;
const ENTRY_ID = /^(\*|\d+(-(\*|\d+))?)$/;

export const takesEntries = ([name]: RedisCommand): boolean =>
  /^X(READGROUP|(AUTO)?CLAIM)$/.test(name);

export const acknowledgesEntries = ([name]: RedisCommand): boolean => /^XACK(DEL)?$/.test(name);

/** The server chooses an entry's id only later, so its fields are what tie it to its delivery. */
export function tieOfAdded([, stream = '', ...args]: RedisCommand): string {
  const id = args.findIndex(
    (arg, at) => ENTRY_ID.test(arg) && !TAKES_A_NUMBER.test(args[at - 1] ?? ''),
  );
  return tieOf(stream, ...args.slice(id + 1));
}

/** What a consumer asks for new entries with: `XREADGROUP GROUP group consumer … STREAMS keys ids`. */
export function streamSources(command: RedisCommand): string[] {
  const [name, , group = '', , ...options] = command;
  if (name !== 'XREADGROUP') return [];
  const keysAndIds = options.slice(options.findIndex((option) => /^streams$/i.test(option)) + 1);
  const count = keysAndIds.length / 2;
  const asksForNew = keysAndIds.slice(count).every((id) => id === '>');
  return asksForNew ? keysAndIds.slice(0, count).map((stream) => sourceOf(stream, group)) : [];
}

/** The entries in the reply to a consumer. `bytes` are that reply, if all of it was kept. */
export function entriesHanded(
  [name, key = '', group = '']: RedisCommand,
  reply: ValueReader,
  bytes: Buffer | null,
): Handout[] {
  const items = listOf(reply.value);
  if (name !== 'XREADGROUP') {
    const claimed = name === 'XAUTOCLAIM' ? listOf(items[1]) : items;
    return claimed.filter(isEntry).map((entry) => ({ job: jobOf(key, group, entry), bytes: null }));
  }
  const isMap = reply.type === '%';
  return (isMap ? pairsOf(items) : items.map(listOf)).flatMap(([stream, entries]) =>
    listOf(entries)
      .filter(isEntry)
      .map((entry) => {
        const alone = replyHead(String(stream), isMap);
        return {
          job: jobOf(String(stream), group, entry),
          bytes: bytes && Buffer.concat([alone, bytes.subarray(...reply.spanOf(entry))]),
        };
      }),
  );
}

type Entry = [id: RedisValue, fields: RedisValue[]];

/** One that has been deleted since it was first delivered has no fields. */
const isEntry = (value: RedisValue): value is Entry => Array.isArray(listOf(value)[1]);

function jobOf(stream: string, group: string, [, fields]: Entry): DeliveredJob {
  const data = pairsOf(fields).map(([field, value]) => [field, asData(String(value))]);
  return {
    queue: stream,
    data: Object.fromEntries(data),
    tie: tieOf(stream, ...fields.map(String)),
    source: sourceOf(stream, group),
  };
}

/** All that comes before the entry, in a reply that holds just one. */
function replyHead(stream: string, isMap: boolean): Buffer {
  const streams = isMap ? '%1\r\n' : '*1\r\n*2\r\n';
  return Buffer.from(`${streams}$${Buffer.byteLength(stream)}\r\n${stream}\r\n*1\r\n`);
}

const sourceOf = (stream: string, group: string): string => JSON.stringify([stream, group]);

const listOf = (value: RedisValue | undefined): RedisValue[] => (Array.isArray(value) ? value : []);

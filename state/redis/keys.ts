// A key with its value as a row: how it is read, shown and written back.
import { isUtf8 } from 'node:buffer';
import { pairsOf } from '../../wire/pairs';
import type { RowFields, StoredRow } from '../store';
import { digestOf, floatOf, jsonOrText } from '../values';

/** Each text holds one character for each byte. `expiry` is in milliseconds since 1970, or -1. */
type Entry = [key: string, type: string, expiry: string, items: string[], dump?: string];

/**
 * Defines `addRows`, which reads keys. Equal values give equal rows, which DUMP does not
 * promise, so it serves only for streams and modules' types. Before Redis 7 an expiry has to be
 * worked out, and is rounded so that it stays the same.
 */
const ROWS_SCRIPT = `
local function sortedPairs(flat)
  local fields, values, sorted = {}, {}, {}
  for i = 1, #flat, 2 do fields[#fields + 1] = flat[i]; values[flat[i]] = flat[i + 1] end
  table.sort(fields)
  for _, field in ipairs(fields) do sorted[#sorted + 1] = field; sorted[#sorted + 1] = values[field] end
  return sorted
end
local function expiryOf(key)
  local left = redis.call('PTTL', key)
  if left < 0 then return '-1' end
  local at = redis.pcall('PEXPIRETIME', key)
  if type(at) ~= 'number' then
    local now = redis.call('TIME')
    at = math.floor(now[1] + now[2] / 1e6 + left / 1e3 + 0.5) * 1e3
  end
  return string.format('%.0f', at)
end
local function contentOf(key, kind)
  if kind == 'string' then return { redis.call('GET', key) } end
  if kind == 'hash' then return sortedPairs(redis.call('HGETALL', key)) end
  if kind == 'list' then return redis.call('LRANGE', key, 0, -1) end
  if kind == 'zset' then return redis.call('ZRANGE', key, 0, -1, 'WITHSCORES') end
  local items = {}
  if kind == 'set' then
    items = redis.call('SMEMBERS', key)
    table.sort(items)
    return items
  elseif kind == 'stream' then
    for i, entry in ipairs(redis.call('XRANGE', key, '-', '+')) do items[i] = cjson.encode(entry[2]) end
  elseif kind == 'ReJSON-RL' then
    items = { redis.call('JSON.GET', key) }
  end
  return items, redis.call('DUMP', key)
end
local function addRows(rows, keys)
  for _, key in ipairs(keys) do
    local kind = redis.call('TYPE', key).ok
    if kind ~= 'none' then rows[#rows + 1] = cjson.encode({ key, kind, expiryOf(key), contentOf(key, kind) }) end
  end
  return table.concat(rows, '\\n')
end`;

/** One step of a SCAN: a line with the next cursor, and one for each row. */
export const SCAN_SCRIPT = `${ROWS_SCRIPT}
local step = redis.call('SCAN', ARGV[1], 'COUNT', ARGV[2])
return addRows({ step[1] }, step[2])`;

/** The same for the keys that are given, with no cursor to follow. */
export const KEYS_SCRIPT = `${ROWS_SCRIPT}
return addRows({ '0' }, ARGV)`;

/**
 * Keys by which a queue's running workers and producers are known. They write them once and rely
 * on them from then on, so taking one away would strand the queue.
 */
const STANDING =
  /^\["(_kombu\.binding\.|rq:(workers?|queues)\b|[^"]*bull[^"]*:meta"|[^"]*:meta".*"opts\.maxLenEvents")/;

export const isStanding = (row: StoredRow): boolean => STANDING.test(row);

/** Its DUMP can change with no news of a write, as when a stream's entry is acknowledged. */
export const changesUnannounced = (row: StoredRow): boolean =>
  row.endsWith('"]') && entryOf(row)[4] !== undefined;

export const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');

function entryOf(row: StoredRow): Entry {
  const [key, type, expiry, items, dump] = JSON.parse(row) as Entry;
  // Lua has one value for an empty list and an empty object.
  return [key, type, expiry, Array.isArray(items) ? items : [], dump];
}

export const keyOf = (row: StoredRow): string => entryOf(row)[0];

export function hasExpired(row: StoredRow): boolean {
  const expiry = Number(entryOf(row)[2]);
  return expiry >= 0 && expiry <= Date.now();
}

export function decode(row: StoredRow): RowFields {
  const [key, type, expiry, items, dump = ''] = entryOf(row);
  return {
    key: textOf(key),
    value: valueOf(type, items, dump),
    ...(expiry !== '-1' && { expiresAt: new Date(Number(expiry)).toJSON() }),
  };
}

function valueOf(type: string, items: string[], dump: string): unknown {
  switch (type) {
    case 'string':
    case 'ReJSON-RL':
      return itemOf(items[0] ?? '');
    case 'list':
    case 'set':
      return items.map(itemOf);
    case 'hash':
      return objectOf(items, itemOf);
    case 'zset':
      return objectOf(items, floatOf);
    case 'stream':
      return items.map((entry) => objectOf(JSON.parse(entry) as string[], itemOf));
    default:
      return digestOf(bytesOf(dump));
  }
}

function textOf(text: string): string {
  const bytes = bytesOf(text);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : digestOf(bytes);
}

const itemOf = (text: string): unknown => jsonOrText(textOf(text));

function objectOf(flat: string[], valueOfItem: (text: string) => unknown): RowFields {
  return Object.fromEntries(
    pairsOf(flat).map(([name, item = '']) => [textOf(name), valueOfItem(item)]),
  );
}

export type KeyCommand = [name: string, args: Buffer[]];

const command = (name: string, args: string[]): KeyCommand => [name, args.map(bytesOf)];

export const removal = (row: StoredRow): KeyCommand => command('del', [keyOf(row)]);

export function insertion(row: StoredRow): KeyCommand[] {
  const entry = entryOf(row);
  const [key, , expiry] = entry;
  const expire = expiry === '-1' ? [] : [command('pexpireat', [key, expiry])];
  return [removal(row), creation(entry), ...expire];
}

function creation([key, type, , items, dump = '']: Entry): KeyCommand {
  const name = { string: 'set', hash: 'hset', list: 'rpush', set: 'sadd' }[type];
  if (name) return command(name, [key, ...items]);
  if (type !== 'zset') return command('restore', [key, '0', dump]);
  return command('zadd', [
    key,
    ...pairsOf(items).flatMap(([member, score = '']) => [score, member]),
  ]);
}

import { exists, hasFlag } from '@ioredis/commands';

const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Handshakes, pings and tidying up, which are not calls. */
const HOUSEKEEPING = names(`
  AUTH HELLO PING ECHO CLIENT SELECT INFO COMMAND QUIT RESET READONLY READWRITE ASKING CLUSTER
  SENTINEL ROLE CONFIG ACL MULTI DISCARD UNWATCH UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE`);

/** Reads, whether or not Redis's command table flags them `readonly`. */
const READS = names(`
  GET MGET GETRANGE STRLEN GETBIT BITCOUNT BITPOS LCS EXISTS TYPE TTL PTTL EXPIRETIME PEXPIRETIME
  KEYS SCAN RANDOMKEY DBSIZE DUMP OBJECT MEMORY TIME WATCH WAIT WAITAOF HGET HMGET HGETALL HKEYS
  HVALS HLEN HEXISTS HSTRLEN HSCAN HRANDFIELD LINDEX LLEN LRANGE LPOS SCARD SISMEMBER SMISMEMBER
  SMEMBERS SRANDMEMBER SSCAN SDIFF SINTER SINTERCARD SUNION ZCARD ZCOUNT ZLEXCOUNT ZRANGE
  ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE ZRANK ZREVRANK ZSCORE ZMSCORE
  ZSCAN ZRANDMEMBER ZDIFF ZINTER ZINTERCARD ZUNION PFCOUNT GEOPOS GEODIST GEOHASH GEOSEARCH XLEN
  XRANGE XREVRANGE XREAD XPENDING XINFO SUBSCRIBE PSUBSCRIBE SSUBSCRIBE PUBSUB JSON.GET FT.SEARCH`);

/** The table lists no module's commands. */
const MODULE_READ =
  /^(JSON\.(M?GET|TYPE|\w+LEN|OBJKEYS|ARRINDEX)|FT\.(SEARCH|AGGREGATE|INFO)|TS\.(M?GET|M?(REV)?RANGE|INFO)|[BC]F\.M?EXISTS)$/;
/** The table flags these `write` for the sake of an option. */
const WRITE_ONLY_WITH: Record<string, RegExp> = {
  SORT: /^STORE$/i,
  GEORADIUS: /^STORE(DIST)?$/i,
  GEORADIUSBYMEMBER: /^STORE(DIST)?$/i,
  BITFIELD: /^(SET|INCRBY)$/i,
  SCRIPT: /^FLUSH$/i,
};

const BLOCKING = names(`
  BLPOP BRPOP BRPOPLPUSH BLMOVE BLMPOP BZPOPMIN BZPOPMAX BZMPOP XREAD XREADGROUP WAIT WAITAOF`);

/** Where the number of keys stands, in commands whose keys follow it. */
const KEY_COUNTS: [RegExp, number][] = [
  [/^(EVAL|EVALSHA|FCALL)(_RO)?$|^B[LZ]MPOP$/, 2],
  [/^[LZ]MPOP$|^Z(DIFF|INTER|UNION)$|^[SZ]INTERCARD$/, 1],
];
const SUBCOMMAND_THEN_KEY = names('OBJECT MEMORY XINFO XGROUP BITOP');
const KEYLESS = names('SCAN WAIT WAITAOF FLUSHDB FLUSHALL');

/** A command's name in upper case, then its arguments. */
export type RedisCommand = [name: string, ...args: string[]];

export const isCall = ([name]: RedisCommand): boolean => !HOUSEKEEPING.has(name);
export const mayBlock = ([name]: RedisCommand): boolean => BLOCKING.has(name);

/** A command that is not known to be a read, as a script is not, may write. */
export function mayWrite([name, ...args]: RedisCommand): boolean {
  if (READS.has(name) || name.endsWith('_RO')) return false;
  const option = WRITE_ONLY_WITH[name];
  if (option) return args.some((arg) => option.test(arg));
  const lowered = name.toLowerCase();
  return exists(lowered) ? !hasFlag(lowered, 'readonly') : !MODULE_READ.test(name);
}

export function firstKey(command: RedisCommand): string | undefined {
  const [name] = command;
  const count = KEY_COUNTS.find(([pattern]) => pattern.test(name))?.[1];
  if (count) return command[count] === '0' ? undefined : command[count + 1];
  if (name.startsWith('XREAD'))
    return command[command.findIndex((arg) => /^streams$/i.test(arg)) + 1];
  return KEYLESS.has(name) ? undefined : command[SUBCOMMAND_THEN_KEY.has(name) ? 2 : 1];
}

/** Why replies can no longer be paired with commands after this one, if that is so. */
export function breaksPairing(command: RedisCommand, inTransaction: boolean): string | null {
  const [name, subcommand = '', mode = ''] = command;
  if (name === 'MONITOR' || name === 'SYNC' || name === 'PSYNC') return `Redis ${name}`;
  if (name === 'CLIENT' && /^reply (off|skip)$/i.test(`${subcommand} ${mode}`)) {
    return 'Redis CLIENT REPLY';
  }
  return inTransaction && name.endsWith('SUBSCRIBE') ? `Redis ${name} inside MULTI` : null;
}

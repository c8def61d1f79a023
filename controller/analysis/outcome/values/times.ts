// A time is compared by its distance from the execution that gave it.
import type { Period } from '../../../model/recording';
import { CLOCK_TIME, ISO_TIME, MAIL_TIME, whole } from './tokens';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
/** A number counts as seconds or milliseconds since 1970 only if that is this close to now. */
const EPOCH_REACH = 20 * YEAR;

const IS_ISO = whole(ISO_TIME);
const IS_MAIL = whole(MAIL_TIME);
const IS_CLOCK = whole(CLOCK_TIME);
const IS_EPOCH = /^(\d{10}(\.\d+)?|\d{13})$/;
/** `20270102153000`, with or without its century, as in the name of a file. It counts only if it is today. */
const IS_COMPACT = /^(?:20)?(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/;

const LIFETIME_KEY = /(^ttl|_ttl|Ttl|TTL|[mM]ax[_-]?[aA]ge|[eE]xpires[_-]?[iI]n)$/;

export interface Moment {
  ms: number;
  /** How far a time may be rounded in its notation. */
  precision: number;
  notation: 'date' | 'time' | 'clock' | 'epoch';
}

export function momentOf(text: string, now: Period): Moment | undefined {
  if (text.length > 40) return undefined;
  const moment = readMoment(text);
  if (!moment || Number.isNaN(moment.ms)) return undefined;
  const reach = IS_COMPACT.test(text) ? DAY : EPOCH_REACH;
  const isJustANumber = moment.notation === 'epoch' && Math.abs(moment.ms - now.to) > reach;
  return isJustANumber ? undefined : moment;
}

function readMoment(text: string): Moment | undefined {
  const precision = /:\d\d:\d\d/.test(text) ? SECOND : MINUTE;
  if (IS_EPOCH.test(text)) {
    const ms = Number(text) * (/^\d{13}/.test(text) ? 1 : SECOND);
    return { ms, precision: SECOND, notation: 'epoch' };
  }
  if (IS_COMPACT.test(text)) {
    const ms = Date.parse(text.replace(IS_COMPACT, '20$1-$2-$3T$4:$5:$6Z'));
    return { ms, precision: SECOND, notation: 'epoch' };
  }
  if (IS_CLOCK.test(text)) {
    const ms = Date.parse(`1 Jan 1970 ${text.replace(/\s/, ' ')} GMT`);
    return { ms, precision, notation: 'clock' };
  }
  if (IS_MAIL.test(text)) return { ms: Date.parse(text), precision, notation: 'time' };
  if (!IS_ISO.test(text)) return undefined;
  if (text.length === 10) return { ms: Date.parse(text), precision: DAY, notation: 'date' };
  // With no zone it is read as UTC. Any error in that is the same in every execution.
  const zoned = /(Z|[+-]\d\d(:?\d\d)?)$/.test(text.slice(10)) ? text : `${text}Z`;
  return { ms: Date.parse(zoned.replace('T', ' ').replace(',', '.')), precision, notation: 'time' };
}

/** Whether a time has moved on from a healthy one only as far as the clock has. */
export function keepsItsDistance(usual: Moment, then: Period, seen: Moment, now: Period): boolean {
  if (usual.notation !== seen.notation) return false;
  const shift = seen.ms - usual.ms;
  if (usual.notation === 'date') return shift >= 0 && shift <= midnightsBetween(then, now) * DAY;
  const slack = Math.max(usual.precision, seen.precision) + SECOND;
  const least = now.from - then.to - slack;
  const most = now.to - then.from + slack;
  if (usual.notation !== 'clock') return shift >= least && shift <= most;
  const beyondLeast = (((shift - least) % DAY) + DAY) % DAY;
  return beyondLeast <= most - least;
}

/** What is left of a lifetime is worked out from two looks at the clock, and is now and then a tick off. */
export function isSameLifetime(key: string, usual: number, seen: number): boolean {
  // Only a number this large is likely to count milliseconds, and OAuth's never does (RFC 6749, 5.1).
  const tick = usual >= MINUTE && !/^expires/i.test(key) ? SECOND : 1;
  // Redis says -1 of a key that never expires, and -2 of one that is missing.
  const isRunning = usual > 0 && seen > 0;
  return LIFETIME_KEY.test(key) && isRunning && Math.abs(usual - seen) <= tick;
}

/** The app's day may end by UTC, as a container's does, or by this machine's zone. */
function midnightsBetween(then: Period, now: Period): number {
  const localOffset = new Date(now.to).getTimezoneOffset() * MINUTE;
  const crossed = (offset: number): number =>
    Math.floor((now.to - offset) / DAY) - Math.floor((then.from - offset) / DAY);
  return Math.max(crossed(0), crossed(localOffset));
}

/** `a time about 30 days from now` */
export function describeMoment({ ms, notation }: Moment, now: Period): string {
  if (notation === 'clock') return 'a time of day';
  if (Math.abs(ms) < DAY) return 'the start of 1970';
  const today = Math.floor(now.to / DAY) * DAY;
  const distance = ms - (notation === 'date' ? today : now.to);
  if (Math.abs(distance) < 3 * MINUTE) return 'a time about now';
  return `a time about ${spanOf(distance)} ${distance > 0 ? 'from now' : 'ago'}`;
}

/** `a time 365 days earlier`: the same on any day, whether or not the time follows the clock. */
export function describeShift(usual: Moment, then: Period, seen: Moment, now: Period): string {
  if (Math.abs(seen.ms) < DAY || seen.notation === 'clock') return describeMoment(seen, now);
  const isNow = Math.abs(seen.ms - now.to) < Math.max(seen.precision, 3 * MINUTE);
  if (isNow) return describeMoment(seen, now);
  const isRound = (seen.ms - usual.ms) % MINUTE === 0;
  const shift = seen.ms - usual.ms - (isRound ? 0 : now.to - then.to);
  return `a time ${spanOf(shift)} ${shift > 0 ? 'later' : 'earlier'}`;
}

function spanOf(signedMs: number): string {
  const ms = Math.abs(signedMs);
  const counted = (unit: number, name: string): string => {
    const count = Math.max(1, Math.round(ms / unit));
    return `${count} ${name}${count === 1 ? '' : 's'}`;
  };
  if (ms >= DAY - HOUR / 2) return counted(DAY, 'day');
  return ms >= HOUR - MINUTE / 2 ? counted(HOUR, 'hour') : counted(MINUTE, 'minute');
}

// What the healthy values of one varying piece of text have in common.
import type { Period } from '../../../model/recording';
import { describeMoment, keepsItsDistance, type Moment, momentOf } from './times';
import { PASSWORD_HASH, UUID, whole } from './tokens';

/** What a program prints where it has no value. It fits no shape, unless a healthy run printed it. */
const PLACEHOLDER =
  /\b(undefined|null|NaN|None|nil|false|true|unknown|error|exception|fail(ed|ure)?|declined|denied|rejected|invalid|missing|pending|timeout|unavailable|fallback|default|n\/a)\b/i;
/** A random text this long is practically never one word, nor one character repeated. */
const SURELY_RANDOM = 16;
/** An id may hold a counter, which gains digits. */
const COUNTER_GROWTH = 2;

const IS_PLACEHOLDER = new RegExp(whole(PLACEHOLDER), 'i');
const IS_UUID = whole(UUID);
const IS_PASSWORD_HASH = whole(PASSWORD_HASH);
const NIL_UUID = /^[0-]+$/;

/** Narrowest first. A short sample may lack a digit or a hyphen by chance, so each is generous. */
const ALPHABETS = [
  { name: 'hex digits', pattern: /^[\da-f]+$/, slack: 0 },
  { name: 'hex digits', pattern: /^[\dA-F]+$/, slack: 0 },
  // A random fraction in base 36, the usual home-made id, drops its last zeroes.
  { name: 'letters and digits', pattern: /^[\da-z]+$/, slack: 3 },
  { name: 'capitals and digits', pattern: /^[\dA-Z]+$/, slack: 3 },
  { name: 'letters of base64', pattern: /^[\w+/=%-]+$/, slack: 0 },
];

export interface Shape {
  kind: 'time' | 'id' | 'number' | 'text';
  /** `a uuid`, `27 letters of base64` */
  name: string;
  /** The healthy values leave no doubt about it, so that more of them would teach nothing. */
  certain: boolean;
  /** It is random in an alphabet that has `-` or `/`. */
  hasPunctuation?: boolean;
  fits(text: string, now: Period): boolean;
}

/** `samples` has a text for each healthy run, and `periods` says when those were. */
export function shapeOfSamples(samples: string[], periods: Period[]): Shape {
  return (
    timeShape(samples, periods) ??
    uuidShape(samples) ??
    passwordHashShape(samples) ??
    numberShape(samples) ??
    randomShape(samples) ??
    textShape(samples)
  );
}

function timeShape(samples: string[], periods: Period[]): Shape | undefined {
  const moments = periods.flatMap((period, run) => {
    const moment = momentOf(samples[run] ?? '', period);
    return moment ? { moment, period } : [];
  });
  const last = moments.at(-1);
  if (!last || moments.length < samples.length) return undefined;
  const follows = (seen: Moment, now: Period): boolean =>
    moments.some(({ moment, period }) => keepsItsDistance(moment, period, seen, now));
  const followsClock = moments.every(({ moment, period }) =>
    keepsItsDistance(moment, period, last.moment, last.period),
  );
  const isFixed = samples.every((sample) => sample === samples[0]);
  if (!followsClock && !isFixed && last.moment.notation === 'epoch') return undefined;
  // Runs that all fell within one second cannot tell a fixed time from one that follows the clock.
  const mayMove =
    followsClock && (!isFixed || last.moment.notation !== 'epoch' || isBrief(periods));
  return {
    kind: 'time',
    name: describeMoment(last.moment, last.period),
    certain: true,
    fits(text, now) {
      if (samples.includes(text)) return true;
      const seen = momentOf(text, now);
      if (!seen) return false;
      if (mayMove) return follows(seen, now);
      return !isFixed && seen.notation === last.moment.notation && isAmong(seen, moments);
    },
  };
}

const isBrief = (periods: Period[]): boolean =>
  (periods.at(-1)?.from ?? 0) - (periods[0]?.to ?? 0) < 1000;

/** Times that jump about, as a random delivery date does, may go as far again as they were seen to. */
function isAmong({ ms }: Moment, moments: { moment: Moment }[]): boolean {
  const times = moments.map(({ moment }) => moment.ms);
  const [earliest, latest] = [Math.min(...times), Math.max(...times)];
  const reach = 10 * (latest - earliest);
  return ms >= earliest - reach && ms <= latest + reach;
}

function uuidShape(samples: string[]): Shape | undefined {
  if (!samples.every((sample) => IS_UUID.test(sample))) return undefined;
  const fits = (text: string): boolean => IS_UUID.test(text) && !NIL_UUID.test(text);
  return { kind: 'id', name: 'a uuid', certain: true, fits };
}

function passwordHashShape(samples: string[]): Shape | undefined {
  if (!samples.every((sample) => IS_PASSWORD_HASH.test(sample))) return undefined;
  // The scheme and its cost stay, and of the salt and the digest only their lengths.
  const outlineOf = (hash: string): string =>
    hash.replace(/[A-Za-z\d./]{8,}/g, ({ length }) => `<${length}>`);
  const outlines = samples.map(outlineOf);
  const fits = (text: string): boolean => outlines.includes(outlineOf(text));
  return { kind: 'id', name: 'a password hash', certain: new Set(outlines).size === 1, fits };
}

function numberShape(samples: string[]): Shape | undefined {
  if (!samples.every((sample) => /^\d+(\.\d+)?$/.test(sample))) return undefined;
  const isInteger = samples.every((sample) => !sample.includes('.'));
  const pattern = isInteger ? /^\d+$/ : /^\d+(\.\d+)?$/;
  // A duration may well be zero next time. An id, a serial number or a balance is not.
  const neverZero = samples.every((sample) => Number(sample) >= 100);
  return {
    kind: 'number',
    name: isInteger ? 'an integer' : 'a number',
    certain: false,
    fits: (text) => pattern.test(text) && !(neverZero && Number(text) === 0),
  };
}

function randomShape(samples: string[]): Shape | undefined {
  const alphabet = ALPHABETS.find(({ pattern }) => samples.every((text) => pattern.test(text)));
  if (!alphabet) return undefined;
  const lengths = samples.map(unescapedLength);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths)];
  const slack = Math.max(alphabet.slack, 2 * (longest - shortest));
  const isLong = shortest >= SURELY_RANDOM;
  const looksMadeUp = (text: string): boolean =>
    isLong && /^(?:(.)\1*|[a-z_-]+|[A-Z_-]+)$/.test(text);
  const wereRandom = !samples.some(looksMadeUp) && alphabet.slack === 0;
  return {
    kind: 'id',
    name: `${shortest === longest ? shortest : `${shortest} to ${longest}`} ${alphabet.name}`,
    certain: isLong && shortest === longest,
    hasPunctuation: alphabet.pattern.test('-'),
    fits(text) {
      if (samples.includes(text)) return true;
      const length = unescapedLength(text);
      if (length < shortest - slack || length > longest + Math.max(slack, COUNTER_GROWTH))
        return false;
      if (IS_PLACEHOLDER.test(text) || (wereRandom && looksMadeUp(text))) return false;
      return alphabet.pattern.test(text);
    },
  };
}

const unescapedLength = (text: string): number => text.replace(/%[\dA-F]{2}/gi, '%').length;

function textShape(samples: string[]): Shape {
  const longest = Math.max(...samples.map(({ length }) => length));
  const fits = (text: string): boolean =>
    samples.includes(text) ||
    (text !== '' && text.length <= 4 * longest && !PLACEHOLDER.test(text));
  return { kind: 'text', name: 'some text', certain: false, fits };
}

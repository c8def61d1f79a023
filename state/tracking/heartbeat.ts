import type { ChangedRow } from '../../wire/changed-row';

/** A timer may be set some way ahead, as a lease is, and a store's clock is not Heckler's. */
const SLACK_MS = 5 * 60_000;
const ISO_TIME = /^\d{4}-\d\d-\d\dT/;
const SECONDS_SINCE_1970 = { from: 1e9, to: 1e10 };

/**
 * Whether nothing has changed in a row but times, which have kept pace with the clock. Turning such
 * a row back would tell the app that its worker has been silent for as long as the run has lasted.
 */
export function isHeartbeat({ before, after }: ChangedRow, elapsedMs: number): boolean {
  const keepsPace = (old: unknown, now: unknown): boolean => {
    if (old === now) return true;
    if (old && now && typeof old === 'object' && typeof now === 'object') {
      const fields = Object.keys({ ...old, ...now });
      return fields.every((field) => keepsPace(Reflect.get(old, field), Reflect.get(now, field)));
    }
    const stepMs = timeOf(now) - timeOf(old);
    return stepMs >= 0 && stepMs <= elapsedMs + SLACK_MS;
  };
  return before !== null && after !== null && keepsPace(before, after);
}

/** In milliseconds since 1970, or NaN. A number is a time only if it is within a day of now. */
function timeOf(value: unknown): number {
  if (typeof value === 'string' && ISO_TIME.test(value)) return Date.parse(value);
  const number = Number(value);
  const isSeconds = number > SECONDS_SINCE_1970.from && number < SECONDS_SINCE_1970.to;
  const ms = isSeconds ? number * 1000 : number;
  return Math.abs(ms - Date.now()) < 24 * 3_600_000 ? ms : NaN;
}

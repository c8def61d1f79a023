export const DURATION = /^(?:0|(\d+(?:\.\d+)?) ?(ms|s|m|h))$/;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Node's timers overflow beyond this, and then fire at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** Milliseconds in a duration that the schema has accepted. */
export function toMs(duration: string | 0): number {
  const [, figure = '0', unit = 'ms'] = DURATION.exec(String(duration)) ?? [];
  return Math.min(Math.round(Number(figure) * (UNIT_MS[unit] ?? 1)), LONGEST_MS);
}

// How the stores' values appear in plain JSON, the same whichever store they come from.
import { createHash } from 'node:crypto';

export function digestOf(bytes: Uint8Array): string {
  const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 32);
  return `sha256:${digest}`;
}

/** A number, or text where a number would lose digits. */
export function integerOf(text: string): number | string {
  return Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

/** A number, or text for what JSON cannot hold, such as NaN. */
export function floatOf(text: string): number | string {
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** From SQL's `2026-01-31 09:30:00.5+00`. A time with no zone is taken to be in UTC. */
export function isoTimeOf(text: string): string {
  return text.replace(/^(\d{4}-\d\d-\d\d) (\d\d:\d\d:[\d.]+)(\+00)?$/, '$1T$2Z');
}

/** Parses JSON, and keeps as text each integer that a number would round. */
export function jsonOf(text: string): unknown {
  const exact = text.replace(/"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d{16,}$/.test(token) ? JSON.stringify(integerOf(token)) : token,
  );
  return JSON.parse(exact);
}

/** For text that may hold a JSON object or list, as a cache's values and text columns often do. */
export function jsonOrText(text: string): unknown {
  if (!/^[[{]/.test(text)) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  return jsonOf(text);
}

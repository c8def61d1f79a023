import { createHash } from 'node:crypto';

/** JSON with sorted keys, so that equal data gives equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isRecord(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compare(a, b)))
      : inner,
  );
}

/** A short id for data. Ids are stored in users' decisions, so this must never change. */
export function fingerprint(value: unknown): string {
  return createHash('sha256')
    .update(canonical(value ?? null))
    .digest('hex')
    .slice(0, 10);
}

/** Orders text in the same way in every locale. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

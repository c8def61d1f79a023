import { REDACTED, type SecretSink } from './span';

export interface DataRedaction {
  /** Whether all that a list or an object holds under this key is a secret. */
  holdsSecret: (key: string, holder: object) => boolean;
  text: (text: string) => string;
  found: SecretSink;
}

/** A redacted copy of plain data. A secret number becomes a string. */
export function redactData(data: unknown, how: DataRedaction, secret = false): unknown {
  if (typeof data === 'string' || typeof data === 'number') {
    const text = String(data);
    if (secret) how.found(text);
    const redacted = secret ? REDACTED : how.text(text);
    if (redacted === text) return data;
    return typeof data === 'number' ? REDACTED : redacted;
  }
  if (typeof data !== 'object' || data === null || data instanceof Date) return data;
  const within = (key: string, inner: unknown): unknown =>
    redactData(inner, how, secret || how.holdsSecret(key, data));
  if (Array.isArray(data)) return data.map((item, index) => within(String(index), item));
  return Object.fromEntries(
    Object.entries(data).map(([key, inner]) => [how.text(key), within(key, inner)]),
  );
}

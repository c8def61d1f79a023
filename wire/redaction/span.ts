export const REDACTED = '[redacted]';

/** Where a secret stands in a text. The end is exclusive. */
export type Span = [start: number, end: number];

/** Is told each value that is removed. */
export type SecretSink = (value: string) => void;

/** Spans that touch or overlap become one. */
export function redactSpans(text: string, spans: Span[]): string {
  let result = '';
  let copied = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start > copied || result === '') result += text.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}

import type { Capture } from '../../recording/tap';

/**
 * A message keeps about this much text. Its JSON then fits the capture limit whole, and so can
 * still tell a large call from its siblings.
 */
export const TEXT_BUDGET = 8 * 1024;

export function clip(text: string, most = TEXT_BUDGET): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

export function captureJson(value: unknown, size: number, secrets?: string[]): Capture {
  return { headers: [], body: JSON.stringify(value), size, truncated: false, secrets };
}

/** What a test saw, in the form that its checks take. */
export interface Seen {
  /** The reply to the customer; null when there was none. */
  reply?: { status: number; body?: unknown } | null;
  /** Business state by name, usually a list of records each. */
  observations: Record<string, unknown>;
}

/** A deliberately wrong variant of what a test saw, which its checks must reject. */
export interface Control {
  id: string;
  /** `Charge missing`, `Order doubled`. */
  change: string;
  seen: Seen;
}

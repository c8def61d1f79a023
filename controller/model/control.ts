/** What a test saw, in the form that its checks take. */
export interface CheckInput {
  /** The reply to the customer; null when there was none. */
  reply?: { status: number; body?: unknown } | null;
  observations: Record<string, unknown>;
}

/** A deliberately wrong variant of what a test saw, which its checks must reject. */
export interface Control {
  /** `Charge missing`, `Order doubled` */
  change: string;
  seen: CheckInput;
  /** What the customer got instead, where that is the change. */
  swapped?: 'success' | 'server-error';
}

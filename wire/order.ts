// How sidecars force one order on work that could come in either: see `race` and `overtaken`.

/** When the second of two requests is sent: while the first is held, after its reply, with it, or before it. */
export type SecondTiming = 'held' | 'answered' | 'at-once' | 'before';

/**
 * Where a call waits. `request`: before it arrives. `reply`: after its work. `sent`: before it
 * arrives, while its sender is told that it has, since a provider may send one webhook at a time.
 */
export type HoldPoint = 'request' | 'reply' | 'sent';

export interface OrderHold {
  at: HoldPoint;
  /** The call goes on after this long, even if the other work has not run. */
  limitMs: number;
  /** The targets that are to pass it. Absent where the second request of a race is. */
  passing?: string[];
  /** How long their work goes on once they are answered. */
  lingerMs?: number;
}

/** What the sidecars of one execution tell each other. */
export type OrderSignal = 'first-held' | 'second-ended' | 'giving-way' | 'going-on';

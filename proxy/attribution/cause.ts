import { now } from '../recording/clock';
import type { CallHead, Capture } from '../recording/tap';
import { WorkCounter } from '../recording/work-counter';
import type { Parent } from './targets';

/** Late work that makes no call for this long is taken to be waiting, as a task with an ETA is. */
const DORMANT_AFTER_MS = 500;

/** A request as a relay first reported it. */
export interface ReportedRequest {
  head: CallHead;
  capture: Capture;
}

/** A marked request into the service, as the possible parent of the calls that leave it. */
export class Cause implements Parent {
  /** The request itself, which a duplicating fault delivers twice. */
  readonly deliveries = new WorkCounter();
  readonly children = new WorkCounter();
  /** Connections that it may have opened, and that are yet to carry a call. */
  readonly handshakes = new WorkCounter();
  /** A delivery or a callback, for which no customer is waiting. */
  late = false;
  /** One of its calls is held, for other work to pass it. */
  givesWay = false;
  /** The job before it in one batch, which its worker may have to finish first. */
  follows?: string;
  enteredAt = now();
  private values: Set<string> | undefined;

  constructor(
    readonly key: string,
    readonly target: string | undefined,
    private request: ReportedRequest | null,
  ) {}

  get isDormant(): boolean {
    const { late, enteredAt, children, handshakes } = this;
    if (!late || children.inFlight + handshakes.inFlight > 0) return false;
    return now() - Math.max(enteredAt, children.endedAt) > DORMANT_AFTER_MS;
  }

  /** Lets go of the request's bytes, once the cause can only be named by a header or a trace. */
  retire(): void {
    this.request = null;
    this.values = undefined;
  }

  /** How many of the request's values appear among these. */
  overlap(values: Set<string>): number {
    this.values ??= this.request ? valuesOf(this.request) : new Set();
    let shared = 0;
    for (const value of this.values) if (values.has(value)) shared++;
    return shared;
  }
}

/** Extends the parent's key, so that a sidecar can tell an ancestor from a key alone. */
export function childKey(parentKey: string | null, own: string): string {
  return parentKey === null ? own : `${parentKey}/${own}`;
}

/** The words and numbers of a request, whatever its format. */
function valuesOf({ head, capture }: ReportedRequest): Set<string> {
  const text = `${head.operation} ${head.query ?? ''} ${capture.body.toString().slice(0, 4096)}`;
  return new Set(text.match(/[\p{L}\d]+/gu));
}

/** Chooses among the marked requests that could have caused a call. */
export function likeliest(
  candidates: Cause[],
  call: ReportedRequest,
): { parent: Cause; uncertain: boolean } | null {
  let contenders = frontRunners(candidates);
  if (contenders.length > 1) {
    const values = valuesOf(call);
    contenders = best(contenders, (cause) => cause.overlap(values));
  }
  contenders = best(contenders, ({ isDormant }) => Number(!isDormant));
  const uncertain = contenders.length > 1;
  // A request that already waits for a call is less likely to make another.
  contenders = best(contenders, (cause) => -cause.children.inFlight);
  const [parent] = best(contenders, ({ deliveries }) => deliveries.inFlight || deliveries.endedAt);
  return parent ? { parent, uncertain } : null;
}

/** Requests in flight if there are any, less those that wait for a call back into the service. */
export function frontRunners(candidates: Cause[]): Cause[] {
  const inFlight = candidates.filter((cause) => cause.deliveries.inFlight > 0);
  if (inFlight.length === 0) return candidates;
  return inFlight.filter(
    ({ key, children }) =>
      children.inFlight === 0 || !inFlight.some((other) => other.key.startsWith(`${key}/`)),
  );
}

/** All that share the highest score. */
export function best<Item>(items: Item[], score: (item: Item) => number): Item[] {
  if (items.length < 2) return items;
  const scores = items.map(score);
  const top = scores.reduce((a, b) => Math.max(a, b));
  return items.filter((_, index) => scores[index] === top);
}

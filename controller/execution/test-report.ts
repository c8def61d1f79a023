import { HecklerError } from '../../wire/errors';
import { type Control, controlsFor, type Seen } from '../outcome/controls';
import type { Plan } from '../search/plan';

/** What a test tells the controller, through the API, during one execution. */
export class TestReport {
  readonly observations: Record<string, unknown> = {};
  readonly failedChecks = new Set<string>();
  /** A control that the test took and never answered counts as not rejected. */
  readonly controls: (Control & { rejected: boolean })[] = [];
  /** What the test last gave to its checks. */
  seen?: Seen;

  constructor(
    readonly execution: string,
    readonly firedFaults: () => Promise<Plan>,
    private readonly healthyReply: Seen['reply'],
  ) {}

  observe(observations: Record<string, unknown>): void {
    Object.assign(this.observations, observations);
  }

  checked(seen: Seen, failed: string[]): { id: string; change: string; seen: Seen }[] {
    this.seen = seen;
    this.observe(seen.observations);
    for (const name of failed) this.failedChecks.add(name);
    if (failed.length > 0) return [];
    return controlsFor(seen, this.healthyReply).map((control) => ({
      id: String(this.controls.push({ ...control, rejected: false })),
      change: control.change,
      seen: control.seen,
    }));
  }

  controlled(id: string, rejected: boolean): void {
    const control = this.controls[Number(id) - 1];
    if (!control)
      throw new HecklerError(
        'unknown-control',
        `There is no control "${id}".`,
        'Use an id from the answer to POST checks.',
      );
    control.rejected = rejected;
  }
}

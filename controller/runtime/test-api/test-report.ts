import { HecklerError } from '../../../wire/errors';
import { controlsFor } from '../../analysis/outcome/controls';
import type { CheckInput, Control } from '../../model/control';
import type { Plan } from '../../model/plan';
import type { Reported } from '../../model/recording';
import { isTooLarge, TOO_MANY_RECORDS } from '../observation-limits';

/** What a test tells the controller, through the API, during one execution. */
export class TestReport implements Reported {
  readonly observations: Record<string, unknown> = {};
  readonly refusals: string[] = [];
  readonly failedChecks = new Set<string>();
  /** A control that the test took and never answered counts as not rejected. */
  readonly controls: (Control & { rejected: boolean })[] = [];
  seen?: CheckInput;

  constructor(
    readonly execution: string,
    readonly firedFaults: () => Promise<Plan>,
    private readonly healthyReply: CheckInput['reply'],
  ) {}

  observe(observations: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(observations)) {
      if (isTooLarge(value))
        this.refusals.push(`The observation "${name}" failed: ${TOO_MANY_RECORDS}`);
      else this.observations[name] = value;
    }
  }

  checked(seen: CheckInput, failed: string[]): { id: string; change: string; seen: CheckInput }[] {
    this.seen = seen;
    this.observe(seen.observations);
    for (const name of failed) this.failedChecks.add(name);
    if (failed.length + this.refusals.length > 0) return [];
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

import { messageOf } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import type { Sidecars } from '../sidecars/sidecars';

/**
 * Carries out the `crash` faults of one execution. From the moment that one fires, its sidecar
 * hears nothing more from the service, so the time that killing takes changes no outcome.
 *
 *   fired ── the sidecar asks ──▶ killed ── the sidecar is told ──▶ started again ──▶ ready
 */
export class Crashes {
  /** Sentences about a service that could not be killed, or did not come back. */
  readonly troubles: string[] = [];
  private underWay: Promise<void> | null = null;

  constructor(
    private readonly stack: Stack,
    private readonly sidecars: Sidecars,
  ) {
    sidecars.onCrash = (sidecar) => {
      this.underWay = this.crash(sidecar, this.underWay);
    };
  }

  /** Waits for the killed services to be ready. Resolves to whether there were any new ones. */
  async awaitRecovery(): Promise<boolean> {
    const awaited = this.underWay;
    await awaited;
    if (this.underWay === awaited) this.underWay = null;
    return awaited !== null;
  }

  private async crash(sidecar: string, earlier: Promise<void> | null): Promise<void> {
    await earlier;
    try {
      await this.stack.kill(sidecar);
      await this.sidecars.confirmKill(sidecar);
      await this.stack.startAgain(sidecar);
      this.sidecars.noteRestart();
    } catch (error) {
      this.troubles.push(`${sidecar} did not come back from its crash: ${messageOf(error)}`);
    }
  }
}

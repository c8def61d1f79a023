// Whether screening saves time: by the healthy run at first, and then by what it has saved lately.
import type { TestExchange } from '../../../wire/test-exchange';
import type { Execution } from '../../model/execution';

/** Less than this is not worth a verdict that rests on a stand-in. */
const LEAST_GAIN_MS = { each: 250, all: 10_000 };
/** The healthy replays and the first stand-ins cost about as much as so many plans save. */
const FEWEST_PLANS = 12;

const TRIES_IN_ROUND = 20;

/** A replay saves the time that the test spends outside its requests: in its runner, or its browser. */
export function promisesGain(
  healthy: Execution,
  exchanges: TestExchange[],
  plans: number,
): boolean {
  let [waitedMs, until] = [0, -Infinity];
  for (const { startedAt, endedAt } of exchanges.toSorted((a, b) => a.startedAt - b.startedAt)) {
    waitedMs += Math.max(0, endedAt - Math.max(startedAt, until));
    until = Math.max(until, endedAt);
  }
  const gainMs = healthy.test.durationMs - waitedMs;
  return (
    plans >= FEWEST_PLANS && gainMs >= LEAST_GAIN_MS.each && plans * gainMs >= LEAST_GAIN_MS.all
  );
}

/** After a round in which most replays saved nothing, and all cost more than they saved, screening rests, for longer each time. */
export class Payoff {
  private round: number[] = [];
  private restFor = TRIES_IN_ROUND / 2;
  private resting = 0;

  isWorthTrying(): boolean {
    return this.resting-- <= 0;
  }

  add(savedMs: number): void {
    if (this.round.push(savedMs) < TRIES_IN_ROUND) return;
    const wasted = this.round.filter((ms) => ms <= 0).length;
    const isLoss =
      wasted > 0.75 * TRIES_IN_ROUND && this.round.reduce((sum, ms) => sum + ms, 0) < 0;
    this.round = [];
    this.resting = isLoss ? (this.restFor *= 2) : 0;
  }
}

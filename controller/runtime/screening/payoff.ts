// Whether screening saves time: by the healthy run at first, and then by how often it has lately.
import type { TestExchange } from '../../../wire/test-exchange';
import type { Execution } from '../../model/execution';

/** Less than this is not worth a verdict that rests on a stand-in. */
const LEAST_GAIN_MS = { each: 100, all: 10_000 };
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

/**
 * After a round in which most replays did not spare the test, screening rests, for longer each time.
 * It goes by their number, because their times vary with the machine's load.
 */
export class Payoff {
  private round: boolean[] = [];
  private restFor = TRIES_IN_ROUND / 2;
  private resting = 0;

  isWorthTrying(): boolean {
    return this.resting-- <= 0;
  }

  add({ sparedTest }: { sparedTest: boolean }): void {
    if (this.round.push(sparedTest) < TRIES_IN_ROUND) return;
    const isLoss = this.round.filter(Boolean).length < TRIES_IN_ROUND / 4;
    this.round = [];
    this.resting = isLoss ? (this.restFor *= 2) : 0;
  }
}

// Finds out whether a plan leaves the stack unwell. A fault that leaks one of a pool's ten slots
// does so only at its tenth run, so a plan is run again and again.
import { callOf } from '../../analysis/search/plan';
import type { Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { ExecutionTerms } from '../executor';
import type { Checkup } from './checkup';

/** More than the pools of common database clients hold. */
export const MOST_RUNS = 16;

export interface Attempt {
  plan: Plan;
  terms: ExecutionTerms;
}

/** The healthy test fails even on a new stack. */
export class StackLost extends Error {}

export class Blame {
  /** The stack has become unwell with no one plan to blame, so more runs of one prove nothing. */
  wearsOut = false;
  /** For each call whose fault has been to blame, how many runs that took. */
  private readonly runsByCall = new Map<string, number>();

  constructor(private readonly checkup: Checkup) {}

  /** How many runs another fault took at one of this plan's calls, if one did. */
  runsOfKin(plan: Plan): number | undefined {
    const runs = plan.flatMap((fault) => this.runsByCall.get(callOf(fault).id) ?? []);
    return runs.length > 0 ? Math.max(...runs) : undefined;
  }

  /**
   * Starts on a stack that is well, and leaves it so. `test` is the one that shows the harm.
   * Resolves to the plan's first run, marked as not healed if it is to blame.
   */
  async examine(attempt: Attempt, test: string | undefined, mostRuns: number): Promise<Finished> {
    const { checkup } = this;
    const wasNew = checkup.isNew;
    let { finished, runs } = await this.provoke(attempt, test, mostRuns);
    if (runs !== undefined && !wasNew) {
      // Earlier plans may have done most of it.
      await this.renew(test);
      ({ finished, runs } = await this.provoke(attempt, test, MOST_RUNS));
      this.wearsOut ||= runs === undefined;
    }
    if (runs === undefined) return finished;

    const { age } = checkup;
    await this.renew(test);
    if (!(await this.lastsWhenHealthy(test, age))) return finished;
    for (const fault of attempt.plan.slice(-1)) this.runsByCall.set(callOf(fault).id, runs);
    return asNotHealed(finished);
  }

  async renew(test: string | undefined): Promise<void> {
    if (!(await this.checkup.renew(test))) throw new StackLost();
  }

  /** `runs` is how many left the stack unwell. It is checked after 1, 2, 4 and so on. */
  private async provoke(
    { plan, terms }: Attempt,
    test: string | undefined,
    mostRuns: number,
  ): Promise<{ finished: Finished; runs?: number }> {
    const finished = await this.checkup.execute(plan, terms);
    const last = this.wearsOut ? 1 : mostRuns;
    for (let runs = 1; ; runs++) {
      const isDue = runs === last || Number.isInteger(Math.log2(runs));
      if (isDue && (await this.checkup.healthOf(test)) === 'unwell') return { finished, runs };
      if (runs === last) return { finished };
      await this.checkup.execute(plan, terms);
    }
  }

  /** The control: a rate limit, or a leak on every request, needs no fault. */
  private async lastsWhenHealthy(test: string | undefined, age: number): Promise<boolean> {
    const { checkup } = this;
    while (checkup.provenAge < age) {
      if ((await checkup.healthOf(test)) !== 'unwell') continue;
      this.wearsOut = true;
      await this.renew(test);
      return false;
    }
    return true;
  }
}

export function asNotHealed({ execution, evidence, repeats }: Finished): Finished {
  const { outcome } = execution;
  const marked = { ...outcome, notHealed: true };
  return {
    execution: { ...execution, outcome: marked },
    evidence,
    repeats: repeats?.map(asNotHealed),
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import { harmOf } from '../../analysis/outcome/outcome-id';
import { isConclusive } from '../../analysis/search/plan';
import type { Execution, Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { ExecutionTerms } from '../executor';

const FIRST_PAUSE_MS = 250;

/** What healing needs of one worker's stack. */
export interface HealableStack {
  execute(plan: Plan, terms: ExecutionTerms): Promise<Finished>;
  /** Runs a test with no fault. */
  executeHealthy(test: string | undefined): Promise<Finished>;
  /** Starts every service again, with new data. */
  renew(): Promise<void>;
  /** How often it was recreated before a plan, because the one before had left a store locked. */
  blockedRestores(): number;
}

/** `late`: it was unwell at first, and came round by itself. */
export type Health = 'well' | 'late' | 'unwell';

/** Runs plans and healthy tests on one stack, and counts how far it has come since it was new. */
export class Checkup {
  /** No fault has been tried on the stack since it was renewed. */
  isNew = false;
  /** The runs of a test since then. The first healthy runs are not counted. */
  age = 0;
  /** The greatest age at which a stack was well. */
  provenAge = 0;
  /** Off once even a new stack has given another outcome than the healthy one. */
  comparesOutcomes = true;
  private latest?: Execution;

  constructor(
    private readonly stack: HealableStack,
    private readonly signal: AbortSignal,
  ) {}

  async execute(plan: Plan, terms: ExecutionTerms): Promise<Finished> {
    this.isNew = false;
    this.age++;
    return this.stack.execute(plan, terms);
  }

  isAsHealthy(execution: Execution): boolean {
    // A cache or a schedule may differ at any time, and no customer is the worse for it.
    const isUnharmed = (harmOf(execution.outcome) ?? 'internal-only') === 'internal-only';
    const isSame = !this.comparesOutcomes || isUnharmed;
    return isSame && execution.test.result === 'passed' && isConclusive(execution);
  }

  /** Tries at least twice, and for `graceMs`: a client may be reconnecting, or a breaker open. */
  async healthOf(test: string | undefined, graceMs = 0): Promise<Health> {
    const deadline = performance.now() + graceMs;
    if (await this.passes(test)) return 'well';
    let pauseMs = FIRST_PAUSE_MS;
    do {
      await sleep(pauseMs, undefined, { signal: this.signal });
      if (await this.passes(test)) return 'late';
      pauseMs = Math.min(2 * pauseMs, deadline - performance.now());
    } while (pauseMs > 0);
    return 'unwell';
  }

  /** Resolves to whether the test passes on the new stack. */
  async renew(test: string | undefined): Promise<boolean> {
    await this.stack.renew();
    this.isNew = true;
    this.age = 0;
    if ((await this.healthOf(test)) !== 'unwell') return true;
    this.comparesOutcomes &&= this.latest?.test.result !== 'passed';
    return this.latest !== undefined && this.isAsHealthy(this.latest);
  }

  private async passes(test: string | undefined): Promise<boolean> {
    this.age++;
    this.latest = (await this.stack.executeHealthy(test)).execution;
    const passes = this.isAsHealthy(this.latest);
    if (passes) this.provenAge = Math.max(this.provenAge, this.age);
    return passes;
  }
}

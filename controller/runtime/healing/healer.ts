// Keeps one fault from spoiling the executions after it, at little cost while all is well.
//
//   execute ── the fault did not fire, a dozen are unchecked, or the search is over ──▶ healthy test
//      ▲                                                                                  │
//      ├───────────────────────────────────── well ───────────────────────────────────────┤
//      └── find the plans to blame ◀── redo the unchecked ◀── renew the stack ◀── unwell ─┘
import { harmOf, isNotHealed } from '../../analysis/outcome/outcome-id';
import { callOf, hasFired, planId, testOf } from '../../analysis/search/plan';
import { plural } from '../../analysis/wording/quantities';
import { toMs } from '../../config/duration';
import type { Finished } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import type { Plan } from '../../model/plan';
import type { Context } from '../context';
import type { Executed, ExecutionTerms, Healing } from '../executor';
import { asNotHealed, type Attempt, Blame, MOST_RUNS, StackLost } from './blame';
import { Checkup, type HealableStack } from './checkup';

const MOST_UNCHECKED = 12;
/** A screened plan counts for this much of one, since a check takes as long as many of them. */
const SCREENED_WEIGHT = 1 / 4;
/** For a plan whose call did not happen. */
const MOST_TRIES = 12;
/** About the most runs that go into the search for plans that only added to the harm. */
const SEARCH_RUNS = 100;

const WORN_OUT =
  'The healthy test stopped giving its outcome after a number of runs, with no one fault to blame. Heckler restarted the stack and redid what that may have spoilt. Look for a leak or a rate limit.';
const UNSTEADY =
  'Even on a restarted stack the healthy test had another outcome than at first, so healing is checked only by whether it passes. A --reset command may steady it.';
const LOST =
  'The healthy test no longer passes, even on a restarted stack, so the search stopped. Give a --reset command that removes what an execution leaves behind.';

type Test = string | undefined;

export class Healer {
  private readonly checkup: Checkup;
  private readonly blame: Blame;
  /** The plans whose faults have fired since the stack was new. */
  private history: Attempt[] = [];
  /** The executions since their test last showed the stack to be well. */
  private unchecked: (Attempt & { finished: Finished })[] = [];
  private readonly revised = new Map<string, Finished>();
  /** By the call above them, how many plans' calls never came. Each halves the tries of the next. */
  private readonly awaitedInVain = new Map<string, number>();
  private isLost = false;

  /** `checksEach` is for where nobody will call `finish`. */
  constructor(
    private readonly stack: HealableStack,
    private readonly context: Context,
    private checksEach = false,
  ) {
    this.checkup = new Checkup(stack, context.signal);
    this.blame = new Blame(this.checkup);
  }

  async execute(plan: Plan, terms: ExecutionTerms = {}): Promise<Executed> {
    // A screened plan may run twice in a row, which an app that heals slowly or never would not bear.
    const [attempt, test] = [{ plan, terms: { ...terms, screens: undefined } }, testOf(plan)];
    const [previous, blocked] = [this.history.at(-1), this.stack.blockedRestores()];
    const first = await this.run(attempt, this.checksEach ? attempt.terms : terms);
    const finished = await this.untilCallIsMade(attempt, first);
    await this.guarded(async () => {
      // Recreating the stack has healed whatever the plan before had done.
      if (previous && this.stack.blockedRestores() > blocked) {
        await this.checkAll();
        await this.examine(previous, testOf(previous.plan), 1);
      }
      if (!hasLanded(finished)) await this.checkAfterMiss(attempt);
      else if (this.checksEach || this.uncheckedOf(test) >= MOST_UNCHECKED) await this.check(test);

      const runs = terms.wasNotHealed ? MOST_RUNS : this.blame.runsOfKin(plan);
      if (runs === undefined || !hasLanded(finished) || this.revised.has(planId(plan))) return;
      await this.checkAll();
      if (!this.revised.has(planId(plan))) await this.examine(attempt, test, runs);
    });
    const latest = this.revised.get(planId(plan)) ?? finished;
    this.revised.delete(planId(plan));
    return { ...latest, healing: this.report() };
  }

  /** Checks what the last executions have left. */
  async finish(): Promise<Healing> {
    await this.guarded(() => this.checkAll());
    return this.report();
  }

  private async run(attempt: Attempt, terms = attempt.terms): Promise<Finished> {
    const finished = await this.checkup.execute(attempt.plan, terms);
    // The stack was well until now, though this fault may yet have left it otherwise.
    if (this.checkup.isAsHealthy(finished.execution)) this.clear(testOf(attempt.plan));
    this.unchecked.push({ ...attempt, finished });
    if (hasLanded(finished)) this.history.push(attempt);
    return finished;
  }

  /** An app that keeps a block of ids, or a cache that expires, makes some calls only now and then. */
  private async untilCallIsMade(attempt: Attempt, first: Finished): Promise<Finished> {
    const request = attempt.plan.map(({ path }) => path.at(-2)?.id).join();
    const vain = this.awaitedInVain.get(request) ?? 0;
    let finished = first;
    for (let left = Math.floor(MOST_TRIES / 2 ** vain); left > 0; left--) {
      if (!didWellWithoutCall(finished)) return finished;
      // It was a healthy run in all but name.
      this.clear(testOf(attempt.plan));
      finished = await this.run(attempt);
    }
    if (didWellWithoutCall(finished)) this.awaitedInVain.set(request, vain + 1);
    return finished;
  }

  private async checkAll(): Promise<void> {
    while (this.unchecked[0]) await this.check(testOf(this.unchecked[0].plan));
  }

  /** A fault that did not fire may have met a stack that was unwell just then. */
  private async checkAfterMiss(attempt: Attempt): Promise<void> {
    const id = planId(attempt.plan);
    await this.check(testOf(attempt.plan));
    if (this.revised.has(id)) return;
    const again = await this.run(attempt);
    this.revised.set(id, again);
    this.checksEach ||= hasLanded(again);
    if (this.checksEach) await this.check(testOf(attempt.plan));
  }

  private async check(test: Test): Promise<void> {
    const health = await this.checkup.healthOf(test, toMs(this.context.config.holdLimit));
    if (health === 'unwell') return this.bringBack(test);
    // An app that heals slowly must be given that time after every fault.
    this.checksEach ||= health === 'late';
    this.clear(test);
  }

  private async bringBack(test: Test): Promise<void> {
    const spoilt = once(this.unchecked);
    const suspects = once(this.history.toReversed());
    const text = `The healthy test no longer gives its outcome. Restarting the stack, to find the fault that did it and redo ${plural(spoilt.length, 'execution')}.`;
    this.context.emit({ type: 'step', text });
    await this.blame.renew(test);
    this.unchecked = [];
    this.history = [];
    for (const attempt of spoilt) await this.examine(attempt, test, 1);
    if (this.checkup.comparesOutcomes || spoilt.some(({ plan }) => this.isBlamed(plan)))
      await this.findOtherCulprits(suspects, test);
  }

  /** Where the harm takes several runs, any plan since the stack was new may have had a part. */
  private async findOtherCulprits(suspects: Attempt[], test: Test): Promise<void> {
    const runsTaken = (): number[] =>
      suspects.flatMap(({ plan }) => this.blame.runsOfKin(plan) ?? []);
    let spent = 0;
    const left = suspects.filter(({ plan }) => !this.isBlamed(plan));
    while (left.length > 0 && !this.blame.wearsOut) {
      const runs = runsTaken().length > 0 ? Math.max(...runsTaken()) : MOST_RUNS;
      const kin = left.findIndex(({ plan }) => this.blame.runsOfKin(plan) !== undefined);
      if (runs === 1 || (kin < 0 && spent >= SEARCH_RUNS)) break;
      const [suspect] = left.splice(Math.max(0, kin), 1) as [Attempt];
      await this.examine(suspect, test, runs);
      spent += runs + 2;
    }
    this.blame.wearsOut ||= runsTaken().length === 0;
  }

  private async examine(attempt: Attempt, test: Test, mostRuns: number): Promise<void> {
    const finished = await this.blame.examine(attempt, test, mostRuns);
    this.revised.set(planId(attempt.plan), finished);
    if (!this.checkup.isNew && hasLanded(finished)) this.history.push(attempt);
  }

  private isBlamed(plan: Plan): boolean {
    const finished = this.revised.get(planId(plan));
    return finished !== undefined && isNotHealed(finished.execution.outcome);
  }

  private async guarded(work: () => Promise<void>): Promise<void> {
    try {
      if (!this.isLost) await work();
    } catch (error) {
      if (!(error instanceof StackLost)) throw error;
      this.isLost = true;
    }
    if (this.isLost) this.giveUpUnchecked();
  }

  /** With no way to try them again, only a lone suspect can be blamed. */
  private giveUpUnchecked(): void {
    const spoilt = this.unchecked.splice(0).map(({ finished }) => finished);
    const suspects = spoilt.filter(hasLanded);
    for (const finished of spoilt) {
      const { execution, evidence } = finished;
      const troubles = [...execution.troubles, 'The healthy test failed afterwards.'];
      const isCulprit = suspects.length === 1 && suspects[0] === finished;
      this.revised.set(
        execution.id,
        isCulprit ? asNotHealed(finished) : { execution: { ...execution, troubles }, evidence },
      );
    }
  }

  private report(): Healing {
    const revised = [...this.revised.values()];
    this.revised.clear();
    const notices = [
      this.blame.wearsOut && WORN_OUT,
      !this.checkup.comparesOutcomes && UNSTEADY,
      this.isLost && LOST,
    ].filter((notice) => notice !== false);
    return { revised, notices, isLost: this.isLost };
  }

  private uncheckedOf(test: Test): number {
    return this.unchecked
      .filter(({ plan }) => testOf(plan) === test)
      .reduce((sum, { finished }) => sum + (finished.execution.standIn ? SCREENED_WEIGHT : 1), 0);
  }

  private clear(test: Test): void {
    this.unchecked = this.unchecked.filter(({ plan }) => testOf(plan) !== test);
  }
}

const hasLanded = ({ execution }: Finished): boolean =>
  execution.plan.every((fault) => hasFired(fault, execution));

const didWellWithoutCall = ({
  execution: { plan, calls, test, outcome, troubles },
}: Finished): boolean =>
  calls.every(({ id }) => !plan.some((fault) => callOf(fault).id === id)) &&
  troubles.length === 0 &&
  test.result === 'passed' &&
  harmOf(outcome) === undefined;

const once = (attempts: Attempt[]): Attempt[] => uniqueBy(attempts, ({ plan }) => planId(plan));

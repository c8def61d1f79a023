// Screens one test's plans by replay. A replay never speaks for itself: it only shows that a plan
// ends as another has, which the real test has run.
//
//   untried ── would save time ──▶ healthy replays ── give the healthy outcome ──▶ on
//      │                                 │                                         │
//      └── cannot be replayed ───────────┴──▶ off ◀── the real test disagrees ─────┘
import { harmOf, outcomeId } from '../../analysis/outcome/outcome-id';
import type { Established } from '../../analysis/interpret/reference';
import {
  closestPair,
  type Script,
  scriptOf,
  type ScriptStep,
} from '../../analysis/screening/script';
import {
  agreesWith,
  bearsOut,
  isInSample,
  mayBeScreened,
  screenedAs,
  shownId,
  wroteAsHealthy,
} from '../../analysis/screening/stand-ins';
import { holdsOf } from '../../analysis/search/patience';
import { forcesOrder, isConclusive, planId } from '../../analysis/search/plan';
import { plural } from '../../analysis/wording/quantities';
import type { Execution, Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Context } from '../context';
import type { Transcript } from '../execution/transcripts';
import type { ExecutionTerms, Executor } from '../executor';
import { Payoff, promisesGain } from './payoff';
import { Replay } from './replay';

/** A test's first plans are the likeliest to do harm, and their findings wait for no replay. */
const GRAVEST = 3;

/** An app that remembers a session can pass one replay, and fail the next. */
const HEALTHY_REPLAYS = 3;
/** A healthy run too may differ by chance, so one replay that does is forgiven, and the count starts again. */
const MOST_UNHEALTHY = 1;

/** A plan that ends in one of two ways shows the other within so many, 63 times in 64. */
const MOST_FURTHER_RUNS = 6;

/** A replay that takes longer has met a hang, and only the test knows how long it would wait. */
const REPLAY_LIMIT = { times: 4, ms: 3000 };

/** What the end of screening means for the run. */
export interface Recall {
  notice: string;
  /** They were only screened, and now need the real test. */
  plans: Plan[];
}

export class Screen {
  private state: 'untried' | 'proving' | 'on' | 'off' = 'untried';
  private steps: ScriptStep[] = [];
  private readonly goesOnAfter = new Set<string>();
  /** By the id of an outcome: a real run that had it. */
  private readonly standIns = new Map<string, Execution>();
  /** The `shownId` of each replay that did not tell how the test itself would end. */
  private readonly misleading = new Set<string>();
  private readonly screened = new Map<string, Plan>();
  /** Whether the replay is healthy on the stack of each executor, whose data may be its own. */
  private readonly fits = new Map<Executor, boolean>();
  private readonly payoff = new Payoff();
  private offered = 0;
  private plans = 0;
  private recall?: Recall;

  constructor(
    private readonly learned: Established,
    private readonly transcripts: Transcript[],
    private readonly context: Context,
  ) {}

  /** `usesApi` says whether the test has spoken to Heckler, which a replay cannot do for it. */
  async execute(
    plan: Plan,
    { screens, ...terms }: ExecutionTerms,
    run: Executor,
    usesApi: () => boolean,
  ): Promise<Finished> {
    if (screens !== undefined && ++this.offered > GRAVEST && this.state === 'untried' && !usesApi())
      await this.begin(screens, run);
    const mayScreen = screens !== undefined && this.state === 'on' && (await this.fitsStackOf(run));
    const finished =
      mayScreen && this.payoff.isWorthTrying()
        ? await this.screen(plan, terms, run)
        : await this.runItself(plan, terms, run);
    if (finished.execution.standIn === undefined) this.screened.delete(planId(plan));
    else this.screened.set(planId(plan), plan);
    if (usesApi()) this.end('it asks Heckler about its faults, or reports to it');
    if (this.state === 'off' && this.screened.delete(planId(plan))) return run(plan, terms);
    return finished;
  }

  takeRecall(): Recall | undefined {
    const { recall } = this;
    this.recall = undefined;
    return recall;
  }

  private get healthy(): Execution {
    return this.learned.healthy.execution;
  }

  private get name(): string {
    const { testName } = this.healthy;
    return testName === undefined ? 'the test' : `"${testName}"`;
  }

  private async begin(plans: number, run: Executor): Promise<void> {
    const [first, second] = closestPair(this.transcripts);
    this.state = 'off';
    this.plans = plans;
    if (!first || !second || !promisesGain(this.healthy, second, plans)) return;
    this.state = 'proving';
    const why = await this.prove(scriptOf([first, second]), run);
    this.state = why === undefined ? 'on' : 'off';
    const text =
      why === undefined
        ? `Screening the plans of ${this.name} by replaying its ${plural(this.steps.length, 'request')}. The test itself confirms each outcome.`
        : `Running ${this.name} itself for every plan, because ${why}.`;
    this.context.emit({ type: 'step', text });
  }

  /** Resolves to why the script cannot take the test's place, if it cannot. */
  private async prove(script: Script, run: Executor): Promise<string | undefined> {
    if ('why' in script) return script.why;
    this.steps = script.steps;
    return (await this.replaysHealthily(run, HEALTHY_REPLAYS))
      ? undefined
      : 'a replay of its requests with no fault did not give the healthy outcome';
  }

  private async fitsStackOf(run: Executor): Promise<boolean> {
    return this.fits.get(run) ?? this.replaysHealthily(run, 1);
  }

  private async replaysHealthily(run: Executor, times: number): Promise<boolean> {
    let [inARow, unhealthy] = [0, 0];
    while (inARow < times && unhealthy <= MOST_UNHEALTHY) {
      const substitute = this.replay();
      const { execution } = await run([], { substitute });
      const isWhole = !substitute.isUnsure && !substitute.gaveUp;
      const isHealthy = isWhole && isConclusive(execution) && agreesWith(execution, this.healthy);
      inARow = isHealthy ? inARow + 1 : 0;
      if (!isHealthy) unhealthy++;
    }
    this.fits.set(run, inARow === times);
    return inARow === times;
  }

  private async screen(plan: Plan, terms: ExecutionTerms, run: Executor): Promise<Finished> {
    const substitute = this.replay();
    const replayed = await run(plan, { ...terms, substitute });
    // What a poll waited for may have come just after the replay gave up, and in time for the test.
    const isUnsure =
      substitute.isUnsure || (substitute.gaveUp && !harmOf(replayed.execution.outcome));
    const isWhole = !substitute.wasResumed || wroteAsHealthy(replayed.execution, this.healthy);
    const isTelling = !isUnsure && isWhole && mayBeScreened(replayed);
    const shown = shownId(replayed.execution);
    const standIn =
      isTelling && !this.misleading.has(shown)
        ? this.standIns.get(outcomeId(replayed.execution.outcome))
        : undefined;
    const isChecked = isInSample(plan, this.plans, this.context.config.seed);
    if (standIn && standIn.id !== planId(plan) && !isChecked) {
      this.payoff.add({ sparedTest: true });
      return screenedAs(replayed, standIn);
    }

    const own = await this.runItself(plan, terms, run);
    const { execution } = own;
    this.payoff.add({ sparedTest: false });
    if (!isConclusive(execution)) return own;
    const real = { ...own, isBorneOut: bearsOut(replayed.execution, execution) };
    const { stoppedAt } = substitute;
    const wentOn = stoppedAt !== undefined && entriesOf(execution) > entriesOf(replayed.execution);
    if (wentOn) this.goesOnAfter.add(stoppedAt);
    if (!isTelling) return real;
    const isSurprise = shownId(execution) !== shown && !wentOn && !this.misleading.has(shown);
    const replayAgain = (): Promise<Finished> => run(plan, { ...terms, substitute: this.replay() });
    // A fault may land in either of two threads. The plan then ends in two ways, whoever sends its requests.
    if (isSurprise && (await endingAs(execution, replayAgain))) {
      // The test may have been spared the replay's harm only by luck.
      const harmed =
        harmOf(replayed.execution.outcome) &&
        (await endingAs(replayed.execution, () => run(plan, terms)));
      return harmed ? { ...real, repeats: [...(real.repeats ?? []), harmed] } : real;
    }

    const expected = standIn ?? (harmOf(replayed.execution.outcome) ? undefined : this.healthy);
    if (expected && !agreesWith(execution, expected) && (standIn || !wentOn))
      this.end('it ended otherwise than a replay of its requests had');
    else if (shownId(execution) !== shown || !mayBeScreened(real)) this.misleading.add(shown);
    return real;
  }

  /** A hold or a race may sway the test by its timing, which no outcome shows. */
  private async runItself(plan: Plan, terms: ExecutionTerms, run: Executor): Promise<Finished> {
    const real = await run(plan, terms);
    const { execution } = real;
    const isPlain = plan.length > 0 && holdsOf(plan).length === 0 && !plan.some(forcesOrder);
    if (!isPlain || !mayBeScreened(real)) return real;
    const known = this.standIns.get(outcomeId(execution.outcome)) ?? execution;
    this.standIns.set(outcomeId(execution.outcome), known);
    if (!agreesWith(execution, known)) this.misleading.add(shownId(execution));
    return real;
  }

  private replay(): Replay {
    const limitMs = REPLAY_LIMIT.times * this.healthy.test.durationMs + REPLAY_LIMIT.ms;
    return new Replay(this.steps, this.goesOnAfter, limitMs);
  }

  private end(why: string): void {
    if (this.state === 'on') {
      const plans = [...this.screened.values()];
      const notice = `Heckler stopped screening ${this.name}, because ${why}. Its screened plans run again with the test itself.`;
      this.recall = { notice, plans };
      this.screened.clear();
    }
    this.state = 'off';
  }
}

/** The first of some further runs that shows what `wanted` does. */
async function endingAs(
  wanted: Execution,
  runAgain: () => Promise<Finished>,
): Promise<Finished | undefined> {
  for (let tries = 0; tries < MOST_FURTHER_RUNS; tries++) {
    const again = await runAgain();
    if (isConclusive(again.execution) && shownId(again.execution) === shownId(wanted)) return again;
  }
  return undefined;
}

const entriesOf = ({ calls }: Execution): number =>
  calls.filter(({ parent, poll, write }) => parent === null && (write || !poll)).length;

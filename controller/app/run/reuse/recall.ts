// Learns only those tests that the baseline can no longer speak for.
//
//   in full:     learn what has changed, or has plans due ─▶ check the rest ─▶ learn what differs
//   --changed:   check all ─▶ learn the tests of the requests that differ, and of retained cases
//
// The check is one healthy run of the whole test command. A full search learns before it checks,
// because only a stack that is still cold shows its first calls and its own timers.
import { planRun } from '../../../analysis/judge/judge';
import { unlike } from '../../../analysis/reuse/requests';
import { testOf } from '../../../analysis/search/plan';
import { placeCase } from '../../../analysis/suite/placement';
import { listedUnits, unitsOf } from '../../../analysis/suite/units';
import { listOf, plural } from '../../../analysis/wording/quantities';
import { boundOf } from '../../../config/load';
import { HEALTHY, type Plan } from '../../../model/plan';
import type { Remembered, RequestKind } from '../../../model/remembered';
import type { Context } from '../../../runtime/context';
import type { Worker } from '../../../runtime/execution/worker';
import {
  type LearnedSuite,
  type LearningRequest,
  learnSuite,
  listUnits,
  type SuiteListing,
} from '../../../runtime/healthy/learn-suite';
import { runWholeSuite } from '../../../runtime/healthy/whole-suite';
import { changedRequests } from './changed-requests';
import type { Search } from './earlier-searches';
import { KnownSuite } from './known-suite';
import { type Knowledge, knowledgeOf } from './knowledge';
import type { Memory } from './memory';
import { Suspects } from './suspects';

export interface RecalledSuite {
  suite: LearnedSuite;
  knowledge: Knowledge;
}

export class SuiteRecall {
  private listing?: SuiteListing;
  private mayRecallList = false;
  private hasRunTests = false;

  constructor(
    private readonly memory: Memory,
    private readonly worker: Worker,
    private readonly context: Context,
    private readonly request: LearningRequest,
  ) {}

  async suite(): Promise<RecalledSuite> {
    const { memory, worker } = this;
    const services = Object.keys(memory.baseline?.remembered.ingredients?.services ?? {});
    if (services.length > 0 && !services.some((name) => worker.stack.makeUp[name]))
      memory.ignoreBaseline('it is of another app');

    const { baseline } = memory;
    const { audit, shard, queue, resume } = this.context.config;
    // Shards have to agree on the tests, and neither an audit nor a queue can have one learned later.
    const needsAll = audit > 0 || shard !== undefined || queue !== undefined || !resume;
    if (!baseline || (needsAll && !memory.onlyChanged)) return this.learnAll();
    this.measure();
    return baseline.run.header.tests ? this.recallSplit(baseline) : this.recallWhole(baseline);
  }

  /** For a test that was recalled, and turns out to have a plan to run after all. */
  async learnLate(
    worker: Worker,
    name: string | undefined,
    { lessons }: Knowledge,
  ): Promise<LearnedSuite> {
    const request = {
      search: true,
      cases: [],
      only: new Set(name === undefined ? [] : [name]),
      lessons,
    };
    return learnSuite(worker, this.context, { ...request, listing: await this.list() });
  }

  private async learnAll(): Promise<RecalledSuite> {
    const { baseline, onlyChanged } = this.memory;
    const isWatched = baseline && (onlyChanged || this.hasRunTests);
    const lessons = isWatched ? baseline.remembered.lessons : undefined;
    // Faults that are tried early might be ones whose results still hold, or that are out of scope.
    const opening = baseline || this.memory.stopped.length > 0 ? undefined : this.request.opening;
    const request = { ...this.request, listing: await this.list(), lessons, opening };
    const suite = await learnSuite(this.worker, this.context, request);
    this.hasRunTests = true;
    this.measure();
    // What only the watch showed still stands.
    const { execution } = suite.healthy;
    if (isWatched)
      execution.untried = [...(execution.untried ?? []), ...(baseline.run.healthy.untried ?? [])];
    return { suite, knowledge: knowledgeOf(suite, this.worker.redactor) };
  }

  private async recallWhole(baseline: Search): Promise<RecalledSuite> {
    const { run, remembered } = baseline;
    const healthy = { execution: run.healthy, evidence: run.evidence(HEALTHY) };
    const { shared } = run.header;
    const suite = { learned: [], healthy, shared, testsHealthy: [], notices: remembered.notices };
    const recalled = { suite, knowledge: knowledgeOf(suite, this.worker.redactor, remembered) };
    const holds = (): boolean =>
      this.memory.validityOf(baseline).isUnchanged && this.due(recalled, baseline).length === 0;
    const isSame = holds() && (await this.check(baseline, recalled))?.length === 0 && holds();
    return isSame ? recalled : this.learnAll();
  }

  private async recallSplit(baseline: Search): Promise<RecalledSuite> {
    const { memory, worker } = this;
    const known = new KnownSuite(baseline);
    const current = (): RecalledSuite => {
      const suite = known.toSuite();
      return { suite, knowledge: knowledgeOf(suite, worker.redactor, baseline.remembered) };
    };
    const { haveTestsChanged, changedServices } = memory.validityOf(baseline);
    const { testService = '' } = this.context.config;
    this.mayRecallList = !haveTestsChanged && !changedServices.includes(testService);
    if (!this.mayRecallList) await this.list();
    const isListed = (name?: string): boolean =>
      memory.measured.units.some((it) => it.name === name);
    for (const name of known.recalled) if (!isListed(name)) known.remove(name);

    const suspects = new Suspects(known, baseline, memory);
    /** What the check has shown, once it has been made. */
    let differing: RequestKind[] | undefined;
    for (;;) {
      if (!memory.onlyChanged) suspects.addOutdated();
      const withPlans = [...new Set(this.due(current(), baseline).map(testOf))];
      if (!withPlans.every(isListed)) return this.learnAll();
      suspects.add(withPlans as string[]);
      if (!suspects.leaveAny && suspects.surveyed.size === 0) return this.learnAll();

      const mayLearn = differing !== undefined || !memory.onlyChanged;
      const units =
        mayLearn && (suspects.stale.size > 0 || this.listing) && (await this.list()).units;
      const batch = units ? suspects.unitsToLearn(units) : [];
      if (batch.length > 0) {
        known.add(suspects.stale, await this.learn(batch, known, current().knowledge));
        suspects.noteSurveyed(batch);
      } else if (mayLearn && suspects.stale.size > 0) {
        // They are no longer among the tests, though no file shows it.
        return this.learnAll();
      } else if (!differing && suspects.leaveAny) {
        differing = await this.check(baseline, current());
        if (differing) suspects.addSenders(differing, memory.onlyChanged);
        else suspects.add(known.recalled);
        differing ??= [];
      } else {
        if (memory.onlyChanged) suspects.addFurther(differing ?? []);
        if (suspects.stale.size === 0) return current();
      }
    }
  }

  /** The plans that no earlier execution answers. */
  private due({ suite, knowledge }: RecalledSuite, baseline: Search): Plan[] {
    const { healthy, tests, shared } = suite;
    const reusable = this.memory.reusable(suite, knowledge.roles);
    const executions = new Map([...reusable].map(([id, { execution }]) => [id, execution]));
    const coverage = this.memory.coverageOf(healthy.execution, tests);
    const retained = this.request.cases
      .map(({ plan, ownCommand }) => ({ id: '', plan: coverage.rebind(plan), ownCommand }))
      .filter(
        ({ plan, ownCommand }) => plan.length > 0 && (ownCommand || coverage.belongsToTest(plan)),
      );
    const { onlyChanged } = this.memory;
    const since = { onlyChanged, changed: onlyChanged ? changedRequests(suite, baseline) : [] };
    const search = { bound: boundOf(this.context.config), retained, tests, shared, since };
    return planRun({ command: 'run', ...search }, executions.set(HEALTHY, healthy.execution))
      .pending;
  }

  /** The kinds of request that differ from the baseline's. Undefined if that cannot be told. */
  private async check(
    baseline: Search,
    { knowledge }: RecalledSuite,
  ): Promise<RequestKind[] | undefined> {
    const { requests: before, templates } = baseline.remembered;
    if (!before) return undefined;
    const run = async (): Promise<RequestKind[] | undefined> =>
      (await runWholeSuite(this.worker, { lessons: knowledge.lessons, templates })).requests;
    this.context.emit({ type: 'step', text: 'Checking the baseline with one healthy run.' });
    const now = await run();
    this.hasRunTests = true;
    this.measure();
    if (!now) return undefined;
    if (this.memory.onlyChanged && !this.memory.validityOf(baseline).isUnchanged)
      return [...unlike(now, before), ...unlike(before, now)];
    const gone = unlike(before, now, 'gist');
    // The first run on a stack may have been filling its caches.
    const again = gone.length > 0 ? await run() : [];
    return again && unlike(gone, again, 'gist');
  }

  private async learn(
    names: string[],
    known: KnownSuite,
    { lessons }: Knowledge,
  ): Promise<LearnedSuite> {
    const shown =
      names.length > 3 ? plural(names.length, 'test') : listOf(names.map((name) => `"${name}"`));
    this.context.emit({ type: 'step', text: `Learning ${shown}. The baseline has the others.` });
    const only = new Set(names);
    const cases = this.request.cases.filter(({ plan }) => {
      const test = testOf(placeCase(plan, known.tests) ?? []);
      return test === undefined ? false : only.has(test);
    });
    const suite = await learnSuite(this.worker, this.context, {
      ...{ search: true, cases, only, listing: await this.list() },
      othersCalls: known.callsBeside(only),
      budget: this.request.budget,
      lessons: this.hasRunTests ? lessons : undefined,
    });
    this.hasRunTests = true;
    return suite;
  }

  private async list(): Promise<SuiteListing> {
    if (this.listing) return this.listing;
    const { memory, worker, context } = this;
    const listed = this.mayRecallList ? memory.baseline?.remembered.listed : undefined;
    this.listing = listed
      ? { units: unitsOf(listed, (name) => worker.redactor.text(name)), notices: [] }
      : await listUnits(worker, context);
    if (memory.baseline) this.measure();
    return this.listing;
  }

  /** For the next baseline. */
  get listed(): Remembered['listed'] {
    if (!this.listing) return this.memory.baseline?.remembered.listed;
    const selections = (this.listing.units?.smallest ?? []).flatMap(
      (it) => it.test.selection ?? [],
    );
    const runners = Math.max(-1, ...selections.map(({ runner }) => runner)) + 1;
    const listed = Array.from({ length: runners }, (_, index) =>
      selections.flatMap(({ runner, tests }) => (runner === index ? tests : [])),
    );
    const text = JSON.stringify(listed);
    return selections.length > 1 && this.worker.redactor.text(text) === text ? listed : undefined;
  }

  private measure(): void {
    const { memory, listing } = this;
    const { units = [], outputs = [] } = memory.baseline?.remembered ?? {};
    const expected = this.hasRunTests ? [] : outputs;
    memory.measure(this.worker.stack, listing ? listedUnits(listing.units) : units, expected);
  }
}

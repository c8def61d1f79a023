// Learns only those tests that the baseline can no longer speak for.
//
//   every call:  learn what has changed, or has plans due ─▶ check the rest ─▶ learn what differs
//   --changed:   check all ─▶ learn the tests of the requests that differ, and of retained cases
//
// The check is one healthy run of the whole test command. A full search learns before it checks,
// because only a stack that is still cold shows its first calls and its own timers.
import { planRun } from '../../../analysis/judge/judge';
import { unlike } from '../../../analysis/reuse/requests';
import { testOf } from '../../../analysis/search/plan';
import { placeCase } from '../../../analysis/suite/placement';
import { allUnits, listedUnits, type SuiteUnit, widening } from '../../../analysis/suite/units';
import { listOf, plural } from '../../../analysis/wording/quantities';
import { boundOf } from '../../../config/load';
import { HEALTHY, type Plan } from '../../../model/plan';
import type { RequestKind } from '../../../model/remembered';
import type { Context } from '../../../runtime/context';
import type { Worker } from '../../../runtime/execution/worker';
import {
  type LearnedSuite,
  type LearningRequest,
  learnSuite,
  listUnits,
  type SuiteListing,
} from '../../../runtime/healthy/learn-suite';
import { requestsOfWholeSuite } from '../../../runtime/healthy/whole-suite';
import { changedRequests } from './changed-requests';
import type { Search } from './earlier-searches';
import { KnownSuite } from './known-suite';
import { type Knowledge, knowledgeOf } from './knowledge';
import type { Memory } from './memory';

export interface RecalledSuite {
  suite: LearnedSuite;
  knowledge: Knowledge;
}

export class SuiteRecall {
  private listing?: SuiteListing;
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
    const request = { ...this.request, listing: await this.list(), lessons };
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
    if (memory.validityOf(baseline).haveTestsChanged) await this.list();
    if (this.listing && listedUnits(this.listing.units).length === 0) return this.learnAll();
    const listed = new Set(memory.measured.units.map(({ name }) => name));
    for (const name of known.recalled) if (!listed.has(name)) known.remove(name);

    const surveyed = new Set<string>();
    const stale = new Set<string>();
    let differing: RequestKind[] | undefined;
    for (;;) {
      const mayLearn = differing !== undefined || !memory.onlyChanged;
      for (const name of this.outdated(known, baseline)) stale.add(name);
      for (const plan of this.due(current(), baseline)) {
        const name = testOf(plan) ?? '';
        if (!listed.has(name)) return this.learnAll();
        if (!surveyed.has(name)) stale.add(name);
      }
      const hasAny = [...known.recalled].some((name) => !stale.has(name));
      if (!hasAny && surveyed.size === 0) return this.learnAll();

      const batch = mayLearn ? await this.unitsToLearn(known, baseline, stale, surveyed) : [];
      if (batch.length > 0) {
        known.add(stale, await this.learn(batch, known, current().knowledge));
        for (const name of [...stale, ...batch]) surveyed.add(name);
        stale.clear();
      } else if (!differing && hasAny) {
        differing = await this.check(baseline, current());
        const names = differing
          ? this.testsOf(differing, known, memory.onlyChanged)
          : known.recalled;
        for (const name of names) stale.add(name);
        differing ??= [];
      } else {
        const further = memory.onlyChanged
          ? this.furtherSuspects(differing ?? [], known, baseline)
          : [];
        if (further.length === 0) return current();
        for (const name of further) stale.add(name);
      }
    }
  }

  /** The recalled tests in whose healthy runs something took part that has changed. */
  private outdated(known: KnownSuite, baseline: Search): string[] {
    if (this.memory.onlyChanged) return [];
    const validity = this.memory.validityOf(baseline);
    // A blind spot is no one test's, and only learning them all can show that it has gone.
    const mayKeep = validity.isUnchanged || !baseline.run.healthy.untried?.length;
    return known.tests
      .filter(
        ({ name, healthy }) => known.recalled.has(name) && !(mayKeep && validity.holds(healthy)),
      )
      .map(({ name }) => name);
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
    const run = (): Promise<RequestKind[] | undefined> =>
      requestsOfWholeSuite(this.worker, { lessons: knowledge.lessons, templates });
    this.context.emit({ type: 'step', text: 'Checking the baseline with one healthy run.' });
    const now = await run();
    this.hasRunTests = true;
    this.measure();
    if (!now) return undefined;
    const gone = unlike(before, now);
    if (this.memory.onlyChanged && !this.memory.validityOf(baseline).isUnchanged)
      return [...unlike(now, before), ...gone];
    // The first run on a stack may have been filling its caches.
    const again = gone.length > 0 ? await run() : [];
    return again && unlike(gone, again);
  }

  /** The recalled tests that send these requests. Of those that share a request, one may do. */
  private testsOf(requests: RequestKind[], known: KnownSuite, onlyOwners: boolean): string[] {
    const routes = new Set(requests.map(({ route }) => route));
    return known.tests
      .filter(({ name }) => known.recalled.has(name) && routes.size > 0)
      .filter(({ name, shared }) =>
        known
          .requestsOf(name)
          .some(
            ({ route, calls }) =>
              routes.has(route) && (!onlyOwners || calls.some((id) => !shared[id])),
          ),
      )
      .map(({ name }) => name);
  }

  /** The tests that may show a new kind of request, where none that has run so far did. */
  private furtherSuspects(differing: RequestKind[], known: KnownSuite, baseline: Search): string[] {
    const added = unlike(differing, baseline.remembered.requests ?? []);
    const seen = added.length > 0 ? known.tests.flatMap(({ name }) => known.requestsOf(name)) : [];
    const unexplained = unlike(added, seen);
    const senders = this.testsOf(unexplained, known, false);
    if (
      senders.length > 0 ||
      unexplained.every(({ route }) => seen.some((it) => it.route === route))
    )
      return senders;
    const validity = this.memory.validityOf(baseline);
    const edited = [...known.recalled].filter((name) => validity.hasTestChanged(name));
    return edited.length > 0 ? edited : [...known.recalled];
  }

  /** The smallest units of the stale tests, and those that are new or may no longer be idle. */
  private async unitsToLearn(
    known: KnownSuite,
    baseline: Search,
    stale: Set<string>,
    surveyed: Set<string>,
  ): Promise<string[]> {
    if (stale.size === 0 && !this.listing) return [];
    const { units } = await this.list();
    const before = new Set(baseline.remembered.units.map(({ name }) => name));
    const validity = this.memory.validityOf(baseline);
    const hasPart = ({ test }: SuiteUnit): boolean =>
      known.recalled.has(test.name) || stale.has(test.name);
    const isDue = (unit: SuiteUnit): boolean => {
      const { name } = unit.test;
      const part = widening(unit).find(hasPart);
      if (part && stale.has(part.test.name)) return true;
      if (surveyed.has(name)) return false;
      return (
        !before.has(name) || (!part && !this.memory.onlyChanged && validity.hasTestChanged(name))
      );
    };
    const due = (units?.smallest ?? []).filter(isDue);
    const covered = new Set(due.flatMap(widening));
    const wider = (units ? allUnits(units) : []).filter(
      (unit) => stale.has(unit.test.name) && !covered.has(unit),
    );
    return [...due, ...wider].map(({ test }) => test.name);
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
      lessons: this.hasRunTests ? lessons : undefined,
    });
    this.hasRunTests = true;
    return suite;
  }

  private async list(): Promise<SuiteListing> {
    if (this.listing) return this.listing;
    this.listing = await listUnits(this.worker, this.context);
    if (this.memory.baseline) this.measure();
    return this.listing;
  }

  private measure(): void {
    const { memory, listing } = this;
    const { units = [], outputs = [] } = memory.baseline?.remembered ?? {};
    const expected = this.hasRunTests ? [] : outputs;
    memory.measure(this.worker.stack, listing ? listedUnits(listing.units) : units, expected);
  }
}

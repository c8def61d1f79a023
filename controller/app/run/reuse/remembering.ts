// A search's dealings with those before and after it: what it takes over, and what it leaves.
import type { Stack } from '../../../../wire/stack';
import type { Established } from '../../../analysis/interpret/reference';
import { planRun } from '../../../analysis/judge/judge';
import { judgeExecution } from '../../../analysis/judge/judged';
import { problemsAmong } from '../../../analysis/judge/since-baseline';
import { kindsAmong, requestsOf } from '../../../analysis/reuse/requests';
import { planId } from '../../../analysis/search/plan';
import { listOf, plural } from '../../../analysis/wording/quantities';
import { HEALTHY } from '../../../model/plan';
import type { Remembered, SinceBaseline } from '../../../model/remembered';
import type { RunHeader } from '../../../model/run-header';
import type { Context } from '../../../runtime/context';
import type { Worker } from '../../../runtime/execution/worker';
import type { LearnedSuite, LearningRequest } from '../../../runtime/healthy/learn-suite';
import { runWholeSuite } from '../../../runtime/healthy/whole-suite';
import { saveBaseline } from '../../../store/baseline';
import type { StoredRun } from '../../../store/runs';
import { changedRequests } from './changed-requests';
import type { Search } from './earlier-searches';
import { knowledgeOf } from './knowledge';
import type { Memory, Reusable } from './memory';
import { SuiteRecall } from './recall';

export class Remembering {
  private constructor(
    readonly suite: LearnedSuite,
    private readonly remembered: Remembered,
    private readonly recall: SuiteRecall,
    private readonly memory: Memory,
    private readonly context: Context,
  ) {}

  /** Learns the suite, as far as the baseline does not have it. */
  static async begin(
    memory: Memory,
    worker: Worker,
    context: Context,
    request: LearningRequest,
  ): Promise<Remembering> {
    const recall = new SuiteRecall(memory, worker, context, request);
    const { suite, knowledge } = await recall.suite();
    const remembered = {
      ...memory.identity,
      ...memory.measured,
      ...knowledge,
      listed: recall.listed,
      retriesLate: memory.baseline?.remembered.retriesLate,
    };
    if (!suite.tests)
      remembered.requests ??= kindsAmong(requestsOf(suite.healthy, knowledge.templates));
    return new Remembering(suite, remembered, recall, memory, context);
  }

  /** The run's header, with what it needs for reuse. */
  describe<Header extends Pick<RunHeader, 'basis' | 'notices' | 'narrowed'>>(
    header: Header,
  ): Header {
    const { memory, suite, remembered } = this;
    const { baseline, onlyChanged } = memory;
    const isAllRecalled = baseline && suite.learned.length === 0;
    return {
      ...header,
      remembered,
      since: baseline && this.since(baseline),
      narrowed: onlyChanged || header.narrowed,
      basis: isAllRecalled ? baseline.run.header.basis : header.basis,
      notices: [...memory.notices, ...header.notices],
    };
  }

  /** Adds the executions that still hold to a new run, and returns them. */
  takeOver(stored: StoredRun): Reusable[] {
    const { header, healthy } = stored;
    const known = [...this.memory.reusable(this.suite, this.remembered.roles).values()];
    const executions = new Map(known.map(({ execution }) => [execution.id, execution]));
    // A case that has been retired since is no longer this run's business.
    const wanted = new Set([
      ...planRun(header, executions.set(HEALTHY, healthy)).order,
      ...header.retained.map(({ plan }) => planId(plan)),
    ]);
    const taken = known.filter(({ execution }) => wanted.has(execution.id));
    for (const { execution, from } of taken) stored.reuse(execution, from);

    const notices = this.sentencesAbout(taken);
    for (const text of notices) this.context.emit({ type: 'step', text });
    stored.update({ notices: [...header.notices, ...notices] });
    return taken;
  }

  async learnLate(worker: Worker, test: string | undefined): Promise<Established | undefined> {
    const suite = await this.recall.learnLate(worker, test, this.remembered);
    knowledgeOf(suite, worker.redactor, this.remembered);
    return suite.learned.find(({ reference }) => reference.test?.name === test);
  }

  noteLateRetries(): void {
    this.remembered.retriesLate = true;
  }

  /** Before the run is sealed. `worker` is absent if no more tests may run. */
  async finish(stored: StoredRun, stack: Stack, worker?: Worker): Promise<void> {
    const { memory, context } = this;
    let { requests, ingredients } = this.remembered;
    if (!requests && worker && !memory.onlyChanged && !context.config.shard) {
      const whole = await runWholeSuite(worker, this.remembered);
      requests = whole.requests && kindsAmong(whole.requests);
      const text = `The whole suite did not pass in one run, so the next search must learn each test again. ${whole.problem}`;
      if (!requests) context.emit({ type: 'step', text });
    }
    memory.measure(stack, this.remembered.units);
    if (memory.edited !== undefined) {
      ingredients = undefined;
      const text = `${memory.edited} changed while the search ran, so its results will not be reused.`;
      context.emit({ type: 'step', text });
    }
    const untried = stored.header.since?.problems.filter(
      (it) => !stored.executions.has(it.execution),
    );
    if (memory.onlyChanged && untried?.length) {
      const notice = `The baseline failed or had a question in ${plural(untried.length, 'execution')} that --changed has not run again. A full search will.`;
      stored.update({ notices: [...stored.header.notices, notice] });
    }
    stored.update({ remembered: { ...this.remembered, requests, ingredients } });
  }

  /** After it is sealed. Were `--changed` to move the baseline, it would not look at a change twice. */
  save(stored: StoredRun): void {
    if (!this.memory.onlyChanged) saveBaseline(this.context.root, this.remembered.key, stored);
  }

  private since(baseline: Search): SinceBaseline {
    const { header, healthy, executions } = baseline.run;
    const coverage = this.memory.coverageOf(healthy, header.tests);
    return {
      run: header.id,
      commit: header.provenance.commit,
      problems: problemsAmong([...executions.values()].map((it) => judgeExecution(it, coverage))),
      changed: changedRequests(this.suite, baseline),
      onlyChanged: this.memory.onlyChanged,
    };
  }

  private sentencesAbout(taken: Reusable[]): string[] {
    const { baseline, onlyChanged, stopped } = this.memory;
    const resumed =
      taken.find(({ from }) => from.state === 'stopped')?.from ?? this.memory.unchangedStopped;
    const count = plural(taken.length, resumed ? 'finished execution' : 'execution');
    const validity = baseline && this.memory.validityOf(baseline);
    const { changedServices = [], changedFiles = [], hasCommonChanged } = validity ?? {};
    const changes = [...changedServices, ...changedFiles];
    const hasChanged = validity?.isUnchanged === false;
    return [
      changes.length > 0 && `Changed since the baseline: ${listOf(changes)}.`,
      hasCommonChanged &&
        'No result of the baseline is reused, because a variable has changed, or a file that any test or service might read.',
      resumed && `Resumed the run ${resumed.header.id}, keeping ${count}.`,
      !resumed &&
        taken.length > 0 &&
        `Reused ${count} of the baseline, because nothing that took part in ${taken.length > 1 ? 'them' : 'it'} has changed. --no-resume runs every plan again.`,
      !resumed &&
        !baseline &&
        stopped.length > 0 &&
        'The last run was stopped, but the app, the test, the options or the environment have changed since: starting afresh.',
      onlyChanged &&
        hasChanged &&
        'With --changed, a call that is made as before is not faulted again, so a change in how its failure is handled shows only in a retained case or in a full search.',
    ].filter((sentence) => typeof sentence === 'string');
  }
}

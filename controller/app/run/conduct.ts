import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import { redactEvidence, secretFinder } from '../../analysis/interpret/secrets';
import { Coverage } from '../../analysis/judge/coverage';
import { unmatchedEntries } from '../../analysis/judge/unmatched';
import { WATCH_MS } from '../../analysis/late-work/awaited';
import { kindsFor } from '../../analysis/search/bound';
import { behaviourOf } from '../../analysis/search/reduction';
import { hasOwnPlans } from '../../analysis/suite/sharing';
import { formatMs, plural } from '../../analysis/wording/quantities';
import { boundSentence, callPhrase } from '../../analysis/wording/sentences';
import { toMs } from '../../config/duration';
import { boundOf } from '../../config/load';
import type { Config } from '../../config/schema';
import { redactorFor } from '../../config/secrets';
import { watchLimitOf } from '../../config/watch-limit';
import type { Execution } from '../../model/execution';
import { canonical, fingerprint } from '../../model/fingerprint';
import type { Invocation } from '../../model/invocation';
import type { Bound } from '../../model/plan';
import type { RunHeader } from '../../model/run-header';
import type { Context } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import { withFleet } from '../../runtime/fleet/fleet';
import {
  type LearnedSuite,
  type LearningRequest,
  learnSuite,
} from '../../runtime/healthy/learn-suite';
import { TimeBudget } from '../../runtime/time-budget';
import { readDecisions } from '../../store/decisions';
import { invocationToStore } from '../../store/invocation';
import { readProjectAnswers } from '../../store/project-answers';
import { optionsShown, provenanceOf, revisionOf, sourceOf } from '../../store/provenance';
import { StoredRun } from '../../store/runs';
import { readWaivers } from '../../store/waivers';
import { Campaign } from './campaign';
import { Forecast } from './forecast';
import { FirstFaults } from './opening';
import type { RetainedCase } from './retained';
import { RetainedFailures } from './retained-failures';
import { Memory } from './reuse/memory';
import { executionOptions } from './reuse/options';
import { Remembering } from './reuse/remembering';
import { unreadParts } from './unread';

export interface RunRequest {
  command: RunHeader['command'];
  invocation: Invocation;
  cases: RetainedCase[];
  narrowed?: boolean;
  notices?: string[];
}

const LEARNING_CUT =
  'The time ran out before every test was learned, so there are more plans than are listed as pending. Raise --max-time, or search fewer tests.';

/** Starts the stacks, learns the healthy test, runs every plan that is due, and cleans up. */
export async function conductRun(request: RunRequest, context: Context): Promise<StoredRun> {
  const { root, config } = context;
  const { narrowed } = request;
  const isSearch = request.command === 'run';
  // Read before anything starts, so that a damaged file costs no time.
  const decisions = readDecisions(root);
  readWaivers(root);
  const answers = readProjectAnswers(root);
  const budget = new TimeBudget(config);
  const mode = await chooseMode(config);
  const provenance = provenanceOf(root, config, mode);
  const memory = isSearch ? new Memory(context, mode, narrowed) : undefined;
  const source = sourceOf(root, config);
  const revision = revisionOf(root, config);

  const dispatcher =
    config.queue === undefined
      ? undefined
      : await (
          await import('../../runtime/queue/dispatcher')
        ).Dispatcher.open(config.queue, context);

  return withFleet(mode, context, async (fleet) => {
    const workers = config.workers ?? (isSearch ? 'where-safe' : 1);
    const worker = await fleet.start(dispatcher ? 1 : workers);
    for (const text of worker.stack.warnings) context.emit({ type: 'warning', text });
    const opening = new FirstFaults(
      worker,
      context,
      (test) => new Coverage(decisions, test.healthy, [test], answers),
    );
    // Retained cases come first, and a share or a count of the plans is known only once all are.
    const mayOpen =
      isSearch && request.cases.length === 0 && !config.shard && !config.maxExecutions;
    const learning = {
      ...learningRequest(request, config),
      ...(isSearch && { budget }),
      ...(mayOpen && { opening }),
    };
    const reuse = memory && (await Remembering.begin(memory, worker, context, learning));
    const suite = reuse?.suite ?? (await learnSuite(worker, context, learning));
    const coverage = new Coverage(decisions, suite.healthy.execution, suite.tests, answers);
    const header = {
      ...describeRun(request, config, worker.stack, suite, coverage),
      unread: unreadParts(worker, suite.healthy.execution.calls),
      provenance: { ...provenance, ...optionsShown(config) },
      source,
      narrowed,
    };
    if (budget.hasCutLearning) header.notices.push(LEARNING_CUT);
    else if (isSearch) {
      const unmatched = unmatchedEntries(config, suite.healthy);
      refuseEmptyBound(header.bound, suite.healthy.execution, unmatched);
      for (const text of unmatched) context.emit({ type: 'warning', text });
      header.notices.push(...unmatched);
    }
    const stored = StoredRun.create(
      root,
      reuse?.describe(header) ?? header,
      suite.healthy,
      suite.testsHealthy,
    );
    try {
      const reused = reuse?.takeOver(stored) ?? [];
      // CI keeps the baseline, but not the failures that `heckler replay` runs.
      const failures = new RetainedFailures(root, header.invocation, coverage);
      for (const { execution } of reused)
        failures.update(execution, coverage.verdictOf(execution).verdict);
      if (dispatcher) await fleet.stop();
      const forecast = new Forecast(stored, toMs(config.holdLimit));
      const executors =
        dispatcher?.executors(suite.learned) ??
        fleet.executors(suite.learned, () => forecast.remainingMs(), reuse?.learnLate.bind(reuse));
      const campaign = new Campaign(stored, coverage, executors, forecast, budget, context);
      campaign.takeOver(opening.found);
      const complete = (await campaign.complete()) && !budget.hasCutLearning;
      fleet.keepOnlyFirst();
      if (worker.lookout.hasSeenLateWork) reuse?.noteLateRetries();
      else if (campaign.hasQuickAnswer()) noteBriefWatch(stored);
      const mayRunSuite = !dispatcher && !budget.hasCutLearning;
      await reuse?.finish(stored, worker.stack, mayRunSuite ? worker : undefined);
      removeLateSecrets(stored, config);
      stored.end({
        state: complete ? 'finished' : 'stopped',
        revisions: [revision, revisionOf(root, config)],
      });
    } catch (error) {
      endAfter(error, stored, context.signal);
      throw error;
    }
    // The next search would take the tests that were left out for ones that make no call.
    if (!budget.hasCutLearning) reuse?.save(stored);
    return stored;
  }).finally(() => dispatcher?.close());
}

function noteBriefWatch(stored: StoredRun): void {
  const { watchedMs = 0, notices } = stored.header;
  if (watchedMs <= WATCH_MS) return;
  const notice = `This search could not pass, so --changed watched only ${formatMs(WATCH_MS)} for late retries, of which the baseline saw none. If your change adds one, a full search will see it.`;
  stored.update({ watchedMs: WATCH_MS, notices: [...notices, notice] });
}

const hasCommandOf = ({ run }: RetainedCase, stored: Invocation): boolean =>
  canonical(run.flags.test) === canonical(stored.flags.test);

function learningRequest(
  { command, invocation, cases }: RunRequest,
  config: Config,
): LearningRequest {
  const stored = invocationToStore(invocation, config);
  return {
    search: command === 'run',
    cases: cases.map((known) => ({ plan: known.plan, ownCommand: hasCommandOf(known, stored) })),
  };
}

/** A test that was only surveyed is left out: one run cannot tell what varies in it. */
function behaviourOfSuite({ healthy, tests }: LearnedSuite, bound: Bound): unknown {
  const faulted = tests?.filter((test) => hasOwnPlans(test, bound));
  return (
    faulted?.map((test) => [test.name, behaviourOf(test.healthy)]) ?? behaviourOf(healthy.execution)
  );
}

function describeRun(
  { command, invocation, cases, notices: given = [] }: RunRequest,
  config: Config,
  stack: Stack,
  suite: LearnedSuite,
  coverage: Coverage,
): Omit<RunHeader, 'id' | 'owner' | 'state' | 'provenance' | 'source'> {
  const { learned, tests, notices } = suite;
  const bases = learned.map(({ reference }) => reference.basis);
  const isObserved = bases.includes('observations');
  const bound = boundOf(config);
  const stored = invocationToStore(invocation, config);
  const rebound = cases.map(({ id, plan, run }) => ({ id, plan: coverage.rebind(plan), run }));
  const due = rebound.filter(
    (known) => coverage.belongsToTest(known.plan) || hasCommandOf(known, stored),
  );
  const others = rebound.filter((known) => !due.includes(known)).map(({ id }) => id);
  return {
    command,
    bound,
    invocation: stored,
    subject: fingerprint([executionOptions(config), behaviourOfSuite(suite, bound)]),
    basis: isObserved ? 'observations' : bases.includes('stores') ? 'stores' : 'writes',
    retained: due
      .filter(
        ({ id, plan }) =>
          plan.length > 0 &&
          (!bound.shard || parseInt(id, 16) % bound.shard.count === bound.shard.index - 1),
      )
      .map(({ id, plan }) => ({ id, plan })),
    skipped: others,
    tests,
    shared: suite.shared,
    audited: [],
    silence: config.silence,
    strict: config.strict,
    watchedMs: watchLimitOf(config),
    notices: [
      ...stack.warnings,
      ...stack.unwrapped.map(
        ({ service, reason }) =>
          `${service} runs with no sidecar, so its own calls are not seen: ${reason}`,
      ),
      ...notices.map((notice) => redactorFor(config).name(notice)),
      ...given,
      ...(others.length > 0
        ? [
            `${plural(others.length, 'retained case')} of another test did not run: heckler replay ${others.join(' ')}`,
          ]
        : []),
    ],
  };
}

/** An execution may have shown that a value in an earlier one's evidence is a secret. */
function removeLateSecrets(stored: StoredRun, config: Config): void {
  const redactor = redactorFor(config);
  stored.reviseEvidence(secretFinder(redactor), (evidence) => redactEvidence(evidence, redactor));
}

/** A search of nothing would pass, having shown nothing. */
function refuseEmptyBound(bound: Bound, healthy: Execution, unmatched: string[]): void {
  if (healthy.calls.some((call) => kindsFor(call, bound).length > 0)) return;
  const calls = healthy.calls.map((call) => `${call.protocol}: ${callPhrase(call)}`);
  throw new HecklerError(
    'no-calls',
    [`No call is within the bound: ${boundSentence(bound)}.`, ...unmatched].join(' '),
    'Widen --protocols, --faults, --service or --operation to cover some of the calls listed.',
    calls.join('\n'),
  );
}

function endAfter(error: unknown, stored: StoredRun, signal: AbortSignal): void {
  const known = error instanceof HecklerError && !signal.aborted;
  try {
    stored.end({
      state: 'stopped',
      error: known ? { code: error.code, message: error.message, next: error.next } : undefined,
    });
  } catch {
    // The first error is the one to report, and a run whose process has ended reads as stopped.
  }
}

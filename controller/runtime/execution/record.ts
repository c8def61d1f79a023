// One execution, step by step:
//
//   prepare, restore → reset → arm → run the test → settle → disarm → read the state → events
import { HecklerError } from '../../../wire/errors';
import { directEnv } from '../../../wire/stack';
import { callOf } from '../../analysis/search/plan';
import type { Plan } from '../../model/plan';
import type { Lessons, Ran, Recording, Traffic } from '../../model/recording';
import type { Bookmark, TestSubstitute } from '../executor';
import { Silence } from '../sidecars/rounds';
import { Sidecars } from '../sidecars/sidecars';
import type { PendingWork } from '../state/queues';
import { TestReport } from '../test-api/test-report';
import { armSidecars, newExecutionMark } from './arm';
import { Crashes } from './crashes';
import { readObservations } from './observations';
import { runSubstitute, runTestCommand } from './test-command';
import { runResetCommand } from './user-commands';
import type { WorkerParts } from './worker-parts';

/** What there is to show once the sidecars are disarmed. */
type Exercised = Traffic &
  Pick<Recording, 'test' | 'report' | 'atRest' | 'armedMs' | 'declaredBefore'>;

interface Manner {
  afterTrouble: boolean;
  substitute?: TestSubstitute;
  /** The substitute goes on from here, with the stack as the last execution left it. */
  bookmark?: Bookmark;
  /** See `Worker.onWatch`. */
  onWatch?: (ms: number) => void;
}

/** Heckler's own troubles are part of the recording. It rejects only when nothing more can run. */
export async function recordExecution(
  parts: WorkerParts,
  plan: Plan,
  lessons: Lessons,
  manner: Manner,
): Promise<Recording> {
  const startedAt = performance.now();
  const unprepared = manner.bookmark
    ? []
    : await parts.startingState.prepare(plan, manner.afterTrouble, lessons.warmUp);
  const from = Date.now();
  const exercised = await exercise(parts, plan, lessons, manner);
  const stored = await parts.stores.read(exercised);
  const state = await readState(parts, exercised);
  const events = await parts.stack.events();
  if (parts.context.config.restore) events.troubles.push(...(await parts.queues.empty()));
  return {
    ...exercised,
    ...stored,
    ...state,
    ...events,
    period: { from, to: Date.now() },
    troubles: [
      ...new Set([...unprepared, ...exercised.troubles, ...stored.troubles, ...events.troubles]),
    ],
    durationMs: performance.now() - startedAt,
  };
}

/** Runs the test under the plan. However that ends, the sidecars are disarmed. */
async function exercise(
  parts: WorkerParts,
  plan: Plan,
  lessons: Lessons,
  { substitute, bookmark, onWatch }: Manner,
): Promise<Exercised> {
  const { sidecars, api, transcripts } = parts;
  const execution = newExecutionMark();
  const askForFaults = (): Promise<Plan> => {
    transcripts.usingApi.add(lessons.test?.name);
    return firedFaults(sidecars, plan);
  };
  const report = new TestReport(execution, askForFaults, lessons.healthyReply);
  if (plan.length === 0 && !substitute) transcripts.begin(execution);
  const troubles: string[] = [];
  let test: Recording['test'] = null;
  let atRest = false;
  let declaredBefore: Recording['declaredBefore'] = {};
  let atBrokers: PendingWork = [];
  let traffic: Traffic;
  let armedAt: number | undefined;
  let armedMs: number;
  const crashes = new Crashes(parts.stack, sidecars);
  try {
    if (!bookmark) await runResetCommand(parts);
    declaredBefore = await readStateBefore(parts);
    troubles.push(...(await parts.startingState.catchUp()));
    if (plan.length === 0) await parts.stores.watchContainers(lessons.test?.name);
    parts.stores.watch(execution);
    await parts.holds.watch(execution, lessons);
    await armSidecars(parts, execution, plan, lessons);
    armedAt = performance.now();
    await parts.queues.noteStart();
    api.report = report;
    if (lessons.shortHold?.duringTest) sidecars.shortenHolds(lessons.shortHold.ms);
    // A healthy run that is past the limit ends the command, so there is no need to see it out.
    const running = substitute
      ? runSubstitute(parts, execution, substitute, bookmark)
      : runTestCommand(parts, execution, lessons.test);
    test = await (plan.length === 0 ? sidecars.withinCallLimit(running) : running);
    if (lessons.shortHold) sidecars.shortenHolds(lessons.shortHold.ms);
    parts.holds.noteTestEnd();
    const { watchMs, timersMs } = lessons.lateWork ?? {};
    if (test.code !== 0) sidecars.noteFailedTest();
    else if (watchMs && timersMs) onWatch?.(timersMs);
    if (killedFromOutside(test)) troubles.push(`The test was killed by ${test.signal}.`);
    await crashes.awaitRecovery();
    const hasten = parts.stores.hasten.bind(parts.stores);
    do atRest = await sidecars.settle(lessons.comesToRest ?? false, hasten);
    while (await crashes.awaitRecovery());
    atBrokers = await parts.queues.leftOver();
  } catch (error) {
    troubles.push(asTrouble(error, plan));
  } finally {
    api.report = null;
    armedMs = armedAt === undefined ? 0 : performance.now() - armedAt;
    traffic = await sidecars.disarm();
    await crashes.awaitRecovery();
  }
  return {
    ...traffic,
    troubles: [...troubles, ...crashes.troubles, ...traffic.troubles],
    test,
    report,
    atRest,
    armedMs,
    declaredBefore,
    pendingWork: [...(traffic.pendingWork ?? []), ...atBrokers],
  };
}

/** One that cannot be read yet, because the test makes its table, counts as empty. */
async function readStateBefore({
  context,
  stack,
}: WorkerParts): Promise<Recording['declaredBefore']> {
  const { root, config, signal } = context;
  return (await readObservations(config.observations, { cwd: root, env: directEnv(stack), signal }))
    .values;
}

async function readState(
  { context, stack }: WorkerParts,
  { test, report }: Exercised,
): Promise<Pick<Recording, 'declared' | 'observationFailures'>> {
  const { root, config, signal } = context;
  const wanted = test ? config.observations : {};
  const { values, failures } = await readObservations(wanted, {
    cwd: root,
    env: directEnv(stack),
    signal,
  });
  return { declared: values, observationFailures: [...failures, ...report.refusals] };
}

async function firedFaults(sidecars: Sidecars, plan: Plan): Promise<Plan> {
  const ids = plan.length > 0 ? await sidecars.fired() : [];
  return plan.filter((fault) => ids.includes(callOf(fault).id));
}

/** Gives the sentence for an error that spoils only this execution, and throws any other. */
function asTrouble(error: unknown, plan: Plan): string {
  if (error instanceof Silence) return error.message;
  // With no fault to blame, the same would happen in every execution.
  if (error instanceof HecklerError && plan.length > 0) return error.message;
  throw error;
}

const killedFromOutside = ({ signal, timedOut }: Ran): boolean =>
  !timedOut && ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP'].includes(signal ?? '');

// What the healthy runs teach about work that no caller waits for:
//
//   watch the first run ─▶ job tables ─▶ slow pollers ─▶ shared calls ─▶ whose timer is it ─▶ what to wait for
//
// Each step costs time only where the watch has seen such work.
import type { CallShape } from '../../../wire/call';
import { patternsFor } from '../../analysis/identity/patterns';
import { WATCH_MS } from '../../analysis/late-work/awaited';
import {
  countOverAtReply,
  expectedCalls,
  hasUnexplained,
  keptDeliveries,
} from '../../analysis/late-work/lessons';
import { kindKeyOf } from '../../analysis/late-work/kinds';
import {
  callsInDoubt,
  originsOf,
  ownCallsIn,
  showsAllInDoubt,
  STAGGER_MS,
  type Watched,
} from '../../analysis/late-work/origins';
import { untakenJob, waitingJob } from '../../analysis/wording/untried';
import { toMs } from '../../config/duration';
import { NO_LATE_LESSONS } from '../../model/late-work';
import type { Recording } from '../../model/recording';
import { reachedStack } from './healthy-run';
import type { HealthySeries } from './healthy-series';
import { learnJobTables } from './job-tables';
import { addNoise, lessonsOf, teach, watchForPollers } from './late-lessons';
import { watchLong } from './long-watch';
import { learnSharedCalls } from './shared-calls';

export function noteIdle(series: HealthySeries, idle: CallShape[]): void {
  teach(series, { idle });
}

/** The first run of a test. The stack is watched for as long as late work may take. */
export async function runWatched(series: HealthySeries): Promise<Recording> {
  const runAgain = (): Promise<Recording> => series.runAgain();
  if (series.context.config.given.settle) teach(series, { surveyedMs: 0 });
  const isFirst = lessonsOf(series).surveyedMs === undefined;
  if (isFirst && !series.lessons.test) return watchLong(series, runAgain);
  // One watch of the whole suite spares each of its tests its own, if it shows no late work.
  if (isFirst) {
    const suite = await watchLong(series, () => surveyWholeSuite(series));
    const marksNothing = suite.records.length === 0 && reachedStack(suite);
    if (marksNothing && suite.test?.code === 0) series.assumeMarked();
  }

  const { jobTables, idle, slowIdle = [], surveyedMs = 0 } = lessonsOf(series);
  teach(series, { ...NO_LATE_LESSONS, jobTables, idle, watchMs: surveyedMs, shared: [] });
  teach(series, { seenLate: undefined, overAtReply: {} });
  addNoise(series, slowIdle);
  return runAgain();
}

/** Ends the watch. Runs the test again if what it has shown changes how calls are tied. */
export async function learnLateWork(series: HealthySeries, first: Recording): Promise<Recording> {
  let latest = await learnJobTables(series, first);
  latest = await learnSlowPollers(series, latest);
  latest = await learnSharedCalls(series, latest);
  latest = await learnKeptDeliveries(series, latest);
  latest = await learnOrigins(series, latest);
  learnParked(series, latest);
  teach(series, { watchMs: 0, seenLate: undefined });
  expectAsIn(series, latest);
  return latest;
}

/** From now on, an execution waits for the late calls that this healthy run made. */
export function expectAsIn(series: HealthySeries, recording: Recording): void {
  const { trail, records } = recording;
  const { given, idle } = series.context.config;
  if (!trail || given.settle) return;
  const known = lessonsOf(series);
  const pollers = new Set(known.idle.map(({ from }) => from));
  const slackOf = ({ from }: CallShape): number => (pollers.has(from) ? toMs(idle) : 0);
  teach(series, {
    expected: expectedCalls(trail, known.expected, slackOf, records),
    overAtReply: countOverAtReply(recording, known.overAtReply),
  });
}

async function surveyWholeSuite(series: HealthySeries): Promise<Recording> {
  const { worker, lessons, untried } = series;
  const lateWork = { ...lessonsOf(series), outlastsFailure: true };
  const recording = await worker.record([], { ...lessons, lateWork, test: undefined });
  if (recording.test?.code === 0) untried.noteSurvey(recording, lessons);
  return recording;
}

/** A poller too slow for the first idle watch looks like late work, until it comes with no test. */
async function learnSlowPollers(series: HealthySeries, latest: Recording): Promise<Recording> {
  const { watchMs, slowIdle } = lessonsOf(series);
  const mayWatch = watchMs > 0 && !slowIdle && toMs(series.context.config.idle) > 0;
  if (!mayWatch || !latest.trail || !hasUnexplained(latest.trail)) return latest;
  const unprompted = await watchForPollers(series, WATCH_MS);
  return unprompted.length > 0 ? series.runAgain() : latest;
}

async function learnKeptDeliveries(series: HealthySeries, latest: Recording): Promise<Recording> {
  const kept = keptDeliveries(latest);
  if (kept.length === 0) return latest;
  teach(series, { kept: patternsFor(kept) });
  series.untried.add(...kept.map((delivery) => untakenJob(delivery, undefined)));
  series.untried.ignore(kept);
  return series.runAgain();
}

function learnParked(series: HealthySeries, { trail }: Recording): void {
  const backlog = trail?.backlog ?? [];
  teach(series, { parked: [...new Set(backlog.map(({ lead }) => kindKeyOf(lead)))] });
  series.untried.add(...backlog.filter(({ lead }) => lead.marked).map(waitingJob));
}

async function learnOrigins(series: HealthySeries, latest: Recording): Promise<Recording> {
  const { provenOwn = [] } = lessonsOf(series);
  if (!isWatched(latest) || series.context.config.given.settle) return latest;
  if (callsInDoubt(latest.trail, provenOwn).length === 0) return latest;
  // A test that cannot bear the delays may fail, and still show which calls moved.
  const stagger = (staggerMs: number): Promise<Recording> =>
    series.worker.record([], { ...series.lessons, lateWork: { ...lessonsOf(series), staggerMs } });
  let staggered = await stagger(STAGGER_MS);
  if (isWatched(staggered) && !showsAllInDoubt(latest, staggered)) {
    const longer = await stagger(1.5 * STAGGER_MS);
    if (isWatched(longer) && showsAllInDoubt(latest, longer)) staggered = longer;
  }
  if (!isWatched(staggered)) return latest;
  const proven = ownCallsIn(latest, staggered);
  teach(series, { provenOwn: [...new Set([...provenOwn, ...proven])] });
  const origins = originsOf(latest, staggered);
  if (origins.length === 0) return latest;
  teach(series, { origins });
  return series.runAgain();
}

const isWatched = (run: Recording): run is Recording & Watched => run.trail !== undefined;

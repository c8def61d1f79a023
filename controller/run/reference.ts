// Runs the test healthy, and learns from it what every faulted execution is compared with.
import type { CallPattern } from '../../wire/arming';
import { type CallShape, TEST_CALLER } from '../../wire/call';
import { HecklerError } from '../../wire/errors';
import { commandText } from '../config/command';
import { toMs } from '../config/duration';
import type { Finished } from '../execution/execution';
import { interpret, rawOutcome, type Reference, replyTables } from '../execution/interpret';
import { endingOf, lastLines } from '../execution/process';
import type { Context } from '../execution/start-stack';
import type { Lessons, Recording, Worker } from '../execution/worker';
import { identify } from '../identity/identify';
import { shapeKey } from '../identity/name';
import { learnNaming } from '../identity/naming';
import { normaliseOutcome, outcomeId, type RawOutcome, tablesOf } from '../outcome/outcome';
import { learnVolatility } from '../outcome/volatility';
import { noisePatterns, shapeOf } from './noise';

const SUGGEST_RESET =
  'Restore the state before each execution with --reset COMMAND, --recreate SERVICE or --fresh-stack.';

export interface Established {
  reference: Reference;
  healthy: Finished;
  /** Sentences for the user. */
  notices: string[];
}

/** Resolves to whether to block the hosts, where there is somebody to ask. */
export type OfferToBlock = (hosts: string[]) => Promise<boolean>;

export async function establishReference(
  worker: Worker,
  context: Context,
  offerToBlock?: OfferToBlock,
): Promise<Established> {
  const { config, progress } = context;
  const notices: string[] = [];
  let lessons: Lessons = { assumeMarked: false, noise: [], blockOutside: config.blockOutside };
  let runs = 0;
  const runHealthy = async (): Promise<Recording> => {
    const recording = await recordHealthy(worker, context, lessons, runs++ > 0);
    progress(`Healthy run ${runs}: passed.`);
    return recording;
  };

  const idleMs = toMs(config.idle);
  const idle = idleMs > 0 ? (await worker.watchIdle(idleMs, lessons)).sightings : [];
  lessons.noise = noisePatterns(idle);

  let first = await runHealthy();
  const outside = outsideHosts(first);
  if (outside.length > 0 && !lessons.blockOutside) {
    const warning = `The app calls hosts outside the stack, and will again in every execution: ${outside.join(', ')}.`;
    progress(`Warning: ${warning} Use --block-outside to refuse those calls.`);
    lessons.blockOutside = (await offerToBlock?.(outside)) ?? false;
    if (lessons.blockOutside) first = await runHealthy();
    else notices.push(`${warning} Use --block-outside to refuse those calls.`);
  }
  if (first.records.length === 0) {
    if (!first.sightings.some(({ from }) => from === TEST_CALLER))
      throw noCalls(worker, first, false);
    notices.push(
      'The test marks no request, so all its requests count as marked, set-up and checks included.',
    );
    lessons = { ...lessons, assumeMarked: true };
    first = await runHealthy();
  }
  let second = await runHealthy();

  const strays = strayCalls(first, second);
  if (strays.length > 0) {
    // Calls that come and go between two healthy runs would shift identities, so start over.
    lessons = { ...lessons, noise: [...lessons.noise, ...strays] };
    first = await runHealthy();
    second = await runHealthy();
  }
  const hasCalls = second.records.some(({ parentKey }) => parentKey !== null);
  if (!hasCalls && config.customer.length === 0)
    throw noCalls(worker, second, second.records.length > 0);
  return learn([first, second], lessons, worker, context, notices);
}

/** Runs the healthy test, and throws unless it passes with nothing else amiss. */
export async function recordHealthy(
  worker: Worker,
  { config }: Context,
  lessons: Lessons,
  passedBefore: boolean,
): Promise<Recording> {
  let recording = await worker.record([], lessons);
  if (recording.troubles.length > 0) recording = await worker.record([], lessons);
  const { test, troubles, observationFailures, crashes, logs } = recording;
  const fail = (
    code: string,
    message: string,
    next: string,
    detail = test?.output ?? '',
  ): never => {
    const { redactor } = worker;
    throw new HecklerError(code, redactor.text(message), next, redactor.text(lastLines(detail)));
  };

  if (!test || troubles.length > 0)
    return fail('trouble', troubles.join(' '), 'Run `heckler doctor`, then try again.');
  const [crash] = crashes;
  if (crash)
    fail(
      'service-crashed',
      `${crash.service} ${crash.reason} with no fault injected.`,
      'Fix that first.',
      logs[crash.service],
    );
  if (test.timedOut)
    fail(
      'test-timed-out',
      `The healthy test did not end within ${config.testTimeout}.`,
      'Make it exit by itself, or raise --test-timeout.',
    );
  if (test.code === 126 || test.code === 127) {
    fail(
      'test-not-found',
      `The test command could not be run: ${commandText(config.test ?? '')}`,
      'Check its spelling, and that it is installed and executable.',
    );
  }
  if (test.code !== 0 && passedBefore) {
    fail(
      'leaked-state',
      'The healthy test passed once and then failed, so state leaks from one run into the next.',
      SUGGEST_RESET,
    );
  }
  if (test.code !== 0 && worker.stack.portsMoved && !reachedStack(recording))
    throw noCalls(worker, recording, false);
  if (test.code !== 0)
    fail(
      'healthy-test-failed',
      `The test ${endingOf(test)} with no fault injected.`,
      'Make it pass against the healthy app first.',
    );
  if (observationFailures.length > 0)
    fail('observation-failed', observationFailures.join(' '), 'Correct it in heckler.yaml.', '');
  return recording;
}

const reachedStack = ({ records, sightings }: Recording): boolean =>
  records.length > 0 || sightings.some(({ from }) => from === TEST_CALLER);

function learn(
  runs: [Recording, Recording],
  lessons: Lessons,
  worker: Worker,
  { config }: Context,
  notices: string[],
): Established {
  const [first, second] = runs;
  const naming = learnNaming(first.records, second.records, config.templates);
  const reported = Object.keys(second.report.observations);
  const basis =
    reported.length + Object.keys(config.observations).length > 0 ? 'observations' : 'writes';
  const [before, after] = runs.map((recording) => {
    const identified = identify(recording.records, naming);
    const raw = rawOutcome(identified, recording, { basis, reported }, worker.redactor);
    return { raw, tables: { ...replyTables(identified), ...tablesOf(raw) } };
  }) as [Sample, Sample];
  if (basis === 'observations') refuseGrowth(before.raw, after.raw);

  const volatility = learnVolatility(before.tables, after.tables);
  const outcome = normaliseOutcome(after.raw, volatility);
  if (outcomeId(normaliseOutcome(before.raw, volatility)) !== outcomeId(outcome)) {
    notices.push(
      `Two healthy runs had different outcomes, so some questions may be about that and not about a fault. ${SUGGEST_RESET}`,
    );
  }
  if (!second.atRest) {
    notices.push(
      'Calls were still going on long after the healthy test, so every execution waits for them in vain. If they are background work, add them to `exclude`.',
    );
  }
  if (volatility.growing.length > 0) {
    notices.push(
      `These lists changed length between healthy runs, and are not compared: ${volatility.growing.join(', ')}.`,
    );
  }
  const reference: Reference = {
    ...lessons,
    comesToRest: second.atRest,
    healthyReply: second.report.seen?.reply,
    naming,
    volatility,
    basis,
    reported,
    customer: outcome.customer,
  };
  return { reference, healthy: interpret([], second, reference, worker.redactor), notices };
}

interface Sample {
  raw: RawOutcome;
  tables: ReturnType<typeof tablesOf>;
}

function refuseGrowth(before: RawOutcome, after: RawOutcome): void {
  for (const [name, records] of Object.entries(after.observations)) {
    const earlier = before.observations[name]?.length ?? 0;
    if (earlier === records.length) continue;
    const message = `"${name}" had ${earlier} records after one healthy run and ${records.length} after the next, so state leaks between runs.`;
    throw new HecklerError('leaked-state', message, SUGGEST_RESET);
  }
}

/** Inferred calls that the idle watch missed: they came unevenly, and also with no request at all. */
function strayCalls(first: Recording, second: Recording): CallPattern[] {
  const keyOf = (call: CallShape): string => shapeKey(shapeOf(call));
  const inferred = ({ records }: Recording, key: string): number =>
    records.filter((record) => record.attribution === 'inferred' && keyOf(record) === key).length;
  const background = [...first.sightings, ...second.sightings].filter(
    ({ reason }) => reason === 'background',
  );
  return noisePatterns(
    background.filter((call) => inferred(first, keyOf(call)) !== inferred(second, keyOf(call))),
  );
}

function outsideHosts({ records, sightings, blindSpots }: Recording): string[] {
  return [
    ...new Set(
      [...records, ...sightings, ...blindSpots]
        .filter(({ outside }) => outside)
        .map(({ to }) => to),
    ),
  ];
}

function noCalls(
  { stack, redactor }: Worker,
  { blindSpots, sightings, test }: Recording,
  reached: boolean,
): HecklerError {
  if (!reached) {
    const urls =
      Object.keys(stack.env)
        .filter((name) => name.startsWith('HECKLER_URL_'))
        .join(', ') || 'none, as no port is published';
    const unread = blindSpots
      .filter(({ from }) => from === TEST_CALLER)
      .map(({ to, reason }) => `${to} (${reason})`);
    const cause =
      unread.length > 0
        ? `reached the stack only in ways that Heckler cannot read: ${unread.join(', ')}`
        : 'never reached the private stack';
    const moved = stack.portsMoved
      ? 'The ports have moved, so the test must'
      : 'Have the test send an HTTP or gRPC request; it can';
    return new HecklerError(
      'no-calls',
      `No call was seen: the test ${cause}.`,
      `${moved} take its addresses from these variables: ${urls}.`,
      redactor.text(lastLines(test?.output ?? '')),
    );
  }
  const others = [...blindSpots, ...sightings.filter(({ reason }) => reason !== 'unmarked')];
  return new HecklerError(
    'no-calls',
    'No call was seen: the test reached the stack, but its requests caused no call between services.',
    'Test a request that involves another service. For calls listed below, see `include`, --settle and --opaque.',
    others
      .map(
        (call) =>
          `${call.from} → ${call.to}${'operation' in call ? ` ${call.operation}` : ''}: ${call.reason}`,
      )
      .join('\n'),
  );
}

// One healthy run, and the ways in which it can show that there is nothing to explore.
import { TEST_CALLER } from '../../../wire/call';
import { HecklerError } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import type { Stack } from '../../../wire/stack';
import { SUGGEST_RESET } from '../../model/advice';
import { MISSELECTIONS } from '../../analysis/wording/suite';
import { commandText } from '../../config/command';
import type { Lessons, Recording } from '../../model/recording';
import type { Context } from '../context';
import { endingOf } from '../execution/process';
import type { Worker } from '../execution/worker';
import { keepFailedRun } from './failed-run';
import { passingWithMarksKept } from './signed-marks';

/** Runs the healthy test, and throws unless it passes with nothing else amiss. */
export async function recordHealthy(
  worker: Worker,
  { root, config }: Context,
  lessons: Lessons,
  passedBefore: boolean,
  teach?: (lessons: Partial<Lessons>) => void,
): Promise<Recording> {
  const record = async (): Promise<Recording> => {
    const first = await worker.record([], lessons);
    const isSpoilt = first.troubles.length > 0 || (!passedBefore && timedOutInside(first));
    if (isSpoilt) return worker.record([], lessons);
    const passing = teach && (await passingWithMarksKept(worker, lessons, first));
    if (passing) teach({ keepsMarks: true });
    return passing ?? first;
  };
  const recording = await worker.restoreProof.run(record, passedBefore);
  const { test, troubles, observationFailures, crashes, logs } = recording;
  const fail = (
    code: string,
    message: string,
    next: string,
    detail = test?.output ?? '',
    seen = recording,
  ): never => {
    const { redactor } = worker;
    const parts = [redactor.text(lastLines(detail)), keepFailedRun(root, seen, redactor)];
    throw new HecklerError(code, redactor.text(message), next, parts.filter(Boolean).join('\n\n'));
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
  const skipCode = test.switchedOff ? 'test-skipped' : 'test-skipped-itself';
  if (test.misselection)
    fail(
      test.misselection === 'skipped' ? skipCode : 'test-not-selected',
      MISSELECTIONS[test.misselection],
      'Run the suite as one test, with --split none.',
    );
  if (test.code !== 0 && passedBefore) {
    fail(
      'leaked-state',
      'The healthy test passed once and then failed, so state leaks from one run into the next.',
      suspectUnreadState(recording) + SUGGEST_RESET + (await suspectMounts(worker.stack)),
    );
  }
  if (test.code !== 0 && worker.stack.portsMoved && !reachedStack(recording))
    throw noCalls(worker, recording);
  if (test.code !== 0)
    fail(
      'healthy-test-failed',
      `The test ${endingOf(test)} with no fault injected.`,
      `Make it pass against the healthy app first.${await suspectMounts(worker.stack)}${suspectTls(worker.stack.extendedFiles)}`,
      test.output,
      await withItsCalls(worker, lessons, recording),
    );
  if (observationFailures.length > 0)
    fail('observation-failed', observationFailures.join(' '), 'Correct it in heckler.yaml.', '');
  return recording;
}

/** An app's first calls, and its sidecars' too, run cold code, which can trip a tight timeout once. */
const timedOutInside = ({ test, records }: Recording): boolean =>
  test?.code !== 0 &&
  !test?.timedOut &&
  records.some(({ parentKey, ending }) => parentKey !== null && ending === 'abandoned');

/** The first run of a test that marks nothing records no call, so it is run again to get them. */
async function withItsCalls(
  worker: Worker,
  lessons: Lessons,
  failed: Recording,
): Promise<Recording> {
  if (failed.records.length > 0 || !reachedStack(failed)) return failed;
  const again = await worker.record([], { ...lessons, assumeMarked: true });
  return again.test?.code === failed.test?.code ? again : failed;
}

/** A test and an app that pass files to each other need the same folder. */
async function suspectMounts(stack: Stack): Promise<string> {
  const paths = (await stack.divergedMounts?.()) ?? [];
  if (paths.length === 0) return '';
  return ` The app has a private version of ${paths.join(', ')}, which now differs from yours. If the test and the app exchange files there, pass --share-mounts ${paths.join(',')}, or name only the folder inside that they use.`;
}

/** A file that is read as one certificate, for a pin or a signature, may not bear a second. */
function suspectTls(extendedFiles: string[]): string {
  if (extendedFiles.length === 0) return '';
  return ` If it does, try --no-tls: the app reads ${extendedFiles.join(', ')} with Heckler's certificate added.`;
}

export const reachedStack = ({ records, sightings }: Recording): boolean =>
  records.length > 0 || sightings.some(({ from }) => from === TEST_CALLER);

export function noCalls({ stack, redactor }: Worker, recording: Recording): HecklerError {
  const { blindSpots, sightings, test } = recording;
  if (!reachedStack(recording)) {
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

const suspectUnreadState = ({ untried = [] }: Recording): string =>
  untried
    .filter(({ type }) => type === 'unread-state')
    .map(({ text, remedy }) => `${text} ${remedy}\n`)
    .join('');

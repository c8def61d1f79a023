// From a recording to an execution: names its calls and works out its outcome.
import type { CallRecord } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import type { Redactor } from '../../../wire/redaction';
import type { Call } from '../../model/call';
import type { Finished, TestRun } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { ShownChange } from '../../model/state-change';
import { type Identified, identify, succeeded } from '../identity/identify';
import type { Naming } from '../identity/naming';
import { pollKeysIn } from '../identity/polls';
import {
  contrast,
  type Contrasted,
  findDifference,
  isUnsettled,
  settle,
} from '../outcome/difference/baseline';
import type { SeenValues } from '../outcome/difference/novel-values';
import { isSafeToRetry } from '../outcome/snapshot/repeats';
import { harmOf } from '../outcome/outcome-id';
import type { Compared, NamedRun } from '../outcome/snapshot/named-run';
import { isConclusive, planId } from '../search/plan';
import { uncommittedKeysIn } from './rollbacks';
import { healthyId } from '../suite/healthy';
import { MISSELECTIONS } from '../wording/suite';
import type { Reference } from './reference';
import { replyDigest } from './replies';
import { withoutSecrets } from './secrets';

const MOST_ROWS_SHOWN = 100;

export function interpret(
  plan: Plan,
  recording: Recording,
  reference: Reference,
  redactor: Redactor,
): Finished {
  const { naming, baseline } = reference;
  const run = nameCalls(plan, recording, naming);
  const compared = findDifference(baseline, contrast(baseline, run), redactor);
  return finish(plan, run, compared, reference, redactor);
}

/** The plan has to run a second time before its outcome can be told. */
export interface Unsettled {
  settleWith(repeat: Recording): Finished;
}

export function interpretIfSettled(
  plan: Plan,
  recording: Recording,
  reference: Reference,
  redactor: Redactor,
  seen: SeenValues,
): Finished | Unsettled {
  const { naming, baseline } = reference;
  if (plan.length === 0 || recording.troubles.length > 0) {
    return interpret(plan, recording, reference, redactor);
  }
  const conclude = (it: Contrasted): Finished =>
    finish(plan, it.run, findDifference(baseline, it, redactor), reference, redactor);
  const first = contrast(baseline, nameCalls(plan, recording, naming));
  if (!isUnsettled(baseline, first, seen)) return conclude(first);
  return {
    settleWith(repeat) {
      const second = contrast(baseline, nameCalls(plan, repeat, naming));
      const runs = [first, second].map(conclude);
      const spoilt = runs.find(({ execution }) => !isConclusive(execution));
      // A run that shows no harm was repeated to compare balances, which it cannot do alone.
      if (spoilt) return runs.find(showsHarm) ?? spoilt;
      const [one, other] = settle(baseline, first, second);
      return { ...conclude(one), repeats: [conclude(other)] };
    },
  };
}

const showsHarm = ({ execution }: Finished): boolean =>
  isConclusive(execution) && harmOf(execution.outcome) !== undefined;

function nameCalls(plan: Plan, recording: Recording, naming: Naming): NamedRun {
  const faulted = plan.map(({ path }) => path);
  return { recording, calls: identify(recording.records, naming, faulted) };
}

function finish(
  plan: Plan,
  { recording, calls: identified }: NamedRun,
  { outcome, controls, observations }: Compared,
  reference: Reference,
  redactor: Redactor,
): Finished {
  const test = testRunOf(recording);
  const polls = pollKeysIn(identified.map(({ record }) => record));
  const uncommitted = uncommittedKeysIn(recording.records);
  const testName = reference.test?.name;
  const volatility = new Set(reference.volatility);
  const origin = identified[0]?.record.startedAt ?? 0;

  const troubles = [...recording.troubles, ...recording.observationFailures];
  const { misselection } = recording.test ?? {};
  if (misselection) troubles.push(MISSELECTIONS[misselection]);
  const wasAllRead = recording.observationFailures.length === 0;
  if (test.result === 'passed' && wasAllRead && outcome.unreported?.length)
    troubles.push(`The test passed without reporting ${outcome.unreported.join(', ')}.`);
  if (identified.length < recording.records.length)
    troubles.push('Some calls were recorded without their parents.');

  const finished: Finished = {
    execution: {
      id: plan.length > 0 ? planId(plan) : healthyId(testName),
      plan,
      test,
      testName,
      calls: identified.map((call) => ({
        ...callOf(call, origin, volatility),
        ...(polls.has(call.record.key) && { poll: true }),
        ...(uncommitted.has(call.record.key) && { uncommitted: true }),
        ...(recording.outlivedTest.has(call.record.key) && { outlivedTest: true }),
      })),
      outcome,
      troubles,
      controls: recording.report.seen ? controls : null,
      sightings: recording.sightings.filter(({ reason }) => reason !== 'unmarked'),
      blindSpots: recording.blindSpots,
      durationMs: Math.round(recording.durationMs),
    },
    evidence: {
      calls: Object.fromEntries(
        identified.map(({ name, record: { operation, query, request, reply, substitute } }) => [
          name.id,
          { operation, query, request, reply, substitute },
        ]),
      ),
      observations,
      rows: shownChanges(recording),
      testOutput: recording.test?.output ?? '',
      logs: recording.logs,
    },
  };
  return withoutSecrets(finished, redactor);
}

function shownChanges({ stateChanges }: Recording): ShownChange[] | undefined {
  const shown = stateChanges?.filter(({ bookkeeping }) => !bookkeeping).slice(0, MOST_ROWS_SHOWN);
  return shown?.map(({ store, table, before, after }) => ({ store, table, before, after }));
}

function callOf(call: Identified, origin: number, volatility: ReadonlySet<string>): Call {
  const { name, parent, record, hint } = call;
  const got = record.substitute ?? record.reply;
  const retryAfterMs = got ? traitsOf(record.protocol).retryAfterMs?.(got) : undefined;
  const since = (time: number): number => Math.round((time - origin) * 1000) / 1000;
  return {
    ...name,
    parent,
    result: resultOf(record),
    succeeded: succeeded(record),
    ending: record.ending,
    write: record.write,
    ...(retryAfterMs && { retryAfterMs }),
    ...(isUnanswered(record) && { unanswered: true }),
    ...(record.outside && { outside: true }),
    ...(record.streamed && { streamed: true }),
    attribution: record.attribution,
    startMs: since(record.startedAt),
    endMs: since(record.endedAt),
    ...(succeeded(record) && { replyDigest: replyDigest(call, volatility) }),
    ...(Object.keys(hint).length > 0 && { hint }),
    ...(record.write && isSafeToRetry(record) && { idempotent: true }),
    ...(call.indistinguishable && { indistinguishable: true }),
    ...(record.delivery && { delivery: true }),
    ...(record.notification && { notification: true }),
    ...(record.callback && { callback: true }),
    ...(record.fault && { fault: record.fault }),
  };
}

function isUnanswered({ protocol, reply, fault }: CallRecord): boolean {
  return reply === null ? fault === undefined : reply.result === traitsOf(protocol).waitingResult;
}

function resultOf({ ending, substitute, reply }: CallRecord): string {
  if (ending === 'replied') return (substitute ?? reply)?.result ?? 'replied';
  return ending === 'abandoned' || ending === 'hold-limit' ? 'timeout' : ending;
}

function testRunOf({ test, report }: Recording): TestRun {
  const result = test?.timedOut ? 'timed-out' : test?.code === 0 ? 'passed' : 'failed';
  return {
    result,
    failedChecks: result === 'passed' ? [] : [...report.failedChecks].sort(),
    durationMs: Math.round(test?.durationMs ?? 0),
  };
}

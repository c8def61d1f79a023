// From a recording to an execution: names its calls and works out its outcome.
import type { CallRecord } from '../../../wire/call';
import { parseBody } from '../../../wire/content';
import { traitsOf } from '../../../wire/protocols';
import type { Redactor } from '../../../wire/redaction';
import type { Call } from '../../model/call';
import type { Finished, TestRun } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import type { Tables } from '../../model/outcome';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { ShownChange } from '../../model/state-change';
import { type Identified, identify, succeeded } from '../identity/identify';
import type { Naming } from '../identity/naming';
import { pollKeysIn } from '../identity/polls';
import { findDifference, isUnsettled } from '../outcome/difference/baseline';
import type { SeenValues } from '../outcome/difference/novel-values';
import { isIdempotent } from '../outcome/format-1/idempotence';
import { normalise } from '../outcome/format-1/normalise';
import { takeInventory } from '../outcome/format-1/baseline';
import type { Volatility } from '../outcome/format-1/volatility';
import { planId } from '../search/plan';
import { uncommittedKeysIn } from './rollbacks';
import { healthyId } from '../suite/healthy';
import { MISSELECTIONS } from '../wording/suite';
import type { Reference } from './reference';
import { withoutSecrets } from './secrets';

const MOST_ROWS_SHOWN = 100;

/** Whether the plan has to run a second time before its outcome can be told. */
export function wantsRepeat(
  plan: Plan,
  recording: Recording,
  { naming, baseline }: Reference,
  seen: SeenValues,
): boolean {
  if (plan.length === 0 || recording.troubles.length > 0 || baseline.format === 1) return false;
  return isUnsettled(baseline, { recording, calls: identifyCalls(plan, recording, naming) }, seen);
}

const identifyCalls = (plan: Plan, { records }: Recording, naming: Naming): Identified[] =>
  identify(
    records,
    naming,
    plan.map(({ path }) => path),
  );

export function interpret(
  plan: Plan,
  recording: Recording,
  reference: Reference,
  redactor: Redactor,
  repeat?: Recording,
): Finished {
  const { naming, baseline } = reference;
  const identified = identifyCalls(plan, recording, naming);
  const run = { recording, calls: identified };
  const again = repeat && { recording: repeat, calls: identifyCalls(plan, repeat, naming) };
  const { outcome, controls, observations } =
    baseline.format === 1
      ? takeInventory(baseline, run, redactor.firstPass)
      : findDifference(baseline, run, redactor, again);
  const test = testRunOf(recording);
  const polls = pollKeysIn(identified.map(({ record }) => record));
  const uncommitted = uncommittedKeysIn(recording.records);
  const testName = reference.test?.name;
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
        ...callOf(call, origin, reference.volatility),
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

/** Successful replies, by the callee and operation that gave them. */
export function replyTables(identified: Pick<Identified, 'name' | 'record'>[]): Tables {
  const tables: Tables = {};
  for (const { name, record } of identified) {
    const { reply, substitute = reply } = record;
    if (substitute?.class === 'success')
      (tables[`${name.to} ${name.operation}`] ??= []).push(
        parseBody(substitute.body, substitute.headers),
      );
  }
  return tables;
}

function callOf(call: Identified, origin: number, volatility: Volatility): Call {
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
    ...(succeeded(record) && {
      replyDigest: fingerprint(normalise(replyTables([call]), [], volatility)),
    }),
    ...(Object.keys(hint).length > 0 && { hint }),
    ...(record.write && isIdempotent(record) && { idempotent: true }),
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

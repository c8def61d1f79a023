// From a recording to an execution: names its calls and works out its outcome.
import type { CallRecord } from '../../../wire/call';
import { parseBody } from '../../../wire/content';
import type { Redactor } from '../../../wire/redaction';
import type { Call } from '../../model/call';
import type { ControlRun, Finished, TestRun } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import type { Tables } from '../../model/outcome';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import { type Identified, identify, succeeded } from '../identity/identify';
import { isIdempotent } from '../outcome/format-1/idempotence';
import { normalise } from '../outcome/format-1/normalise';
import {
  acknowledgedWrites,
  asTables,
  customerReplies,
  normaliseOutcome,
  type RawOutcome,
} from '../outcome/format-1/outcome';
import type { Volatility } from '../outcome/format-1/volatility';
import { outcomeId } from '../outcome/outcome-id';
import { planId } from '../search/plan';
import type { Reference } from './reference';

export function interpret(
  plan: Plan,
  recording: Recording,
  reference: Reference,
  redactor: Redactor,
): Finished {
  const identified = identify(
    recording.records,
    reference.naming,
    plan.map(({ path }) => path),
  );
  const raw = rawOutcome(identified, recording, reference, redactor);
  const test = testRunOf(recording);
  const origin = identified[0]?.record.startedAt ?? 0;

  const troubles = [...recording.troubles, ...recording.observationFailures];
  if (test.result === 'passed' && raw.unreported?.length)
    troubles.push(`The test passed without reporting ${raw.unreported.join(', ')}.`);
  if (identified.length < recording.records.length)
    troubles.push('Some calls were recorded without their parents.');

  return {
    execution: {
      id: planId(plan),
      plan,
      test,
      calls: identified.map((call) => ({
        ...callOf(call, origin, reference.volatility),
        ...(recording.outlivedTest.has(call.record.key) && { outlivedTest: true }),
      })),
      outcome: normaliseOutcome(raw, reference.volatility),
      troubles: troubles.map((trouble) => redactor.text(trouble)),
      controls: recording.report.seen ? controlRuns(recording, raw, reference, redactor) : null,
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
      observations: raw.observations,
      testOutput: redactor.text(recording.test?.output ?? ''),
      logs: Object.fromEntries(
        Object.entries(recording.logs).map(([service, log]) => [service, redactor.text(log)]),
      ),
    },
  };
}

export function rawOutcome(
  identified: Identified[],
  { report, declared, crashes }: Recording,
  { basis, reported }: Pick<Reference, 'basis' | 'reported'>,
  redactor: Redactor,
): RawOutcome {
  // Where both have a name, the test's wins, because that is what its controls vary.
  const observed = { ...report.observations, ...declared, ...report.observations };
  return {
    customer: customerReplies(identified),
    observations:
      basis === 'writes' ? acknowledgedWrites(identified) : redactTables(observed, redactor),
    unreported: reported.filter((name) => !(name in observed)),
    crashed: crashes.map(({ service }) => service),
  };
}

/** Each record apart, since an observation may well be named like a secret: `Password reset`. */
function redactTables(observations: Record<string, unknown>, redactor: Redactor): Tables {
  return Object.fromEntries(
    Object.entries(asTables(observations)).map(([name, records]) => [
      name,
      records.map((record) => redactor.value(record)),
    ]),
  );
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
  const since = (time: number): number => Math.round((time - origin) * 1000) / 1000;
  return {
    ...name,
    parent,
    result: resultOf(record),
    succeeded: succeeded(record),
    ending: record.ending,
    write: record.write,
    attribution: record.attribution,
    startMs: since(record.startedAt),
    endMs: since(record.endedAt),
    ...(succeeded(record) && {
      replyDigest: fingerprint(normalise(replyTables([call]), [], volatility)),
    }),
    ...(Object.keys(hint).length > 0 && { hint }),
    ...(record.write && isIdempotent(record) && { idempotent: true }),
    ...(call.indistinguishable && { indistinguishable: true }),
    ...(record.fault && { fault: record.fault }),
  };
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

function controlRuns(
  { report }: Recording,
  raw: RawOutcome,
  reference: Reference,
  redactor: Redactor,
): ControlRun[] {
  return report.controls.map(({ change, rejected, seen, swapped }) => {
    if (rejected) return { change, rejected };
    const observations = { ...raw.observations, ...redactTables(seen.observations, redactor) };
    const outcome = normaliseOutcome({ ...raw, observations }, reference.volatility);
    if (swapped === 'success') outcome.customer = reference.customer;
    else if (swapped)
      outcome.customer = raw.customer.map(({ request }) => ({ request, got: swapped }));
    return { change, rejected, outcome: outcomeId(outcome) };
  });
}

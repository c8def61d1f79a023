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
import { contrast, type Contrasted, findDifference } from '../outcome/finding/baseline';
import type { Role } from '../outcome/history/history';
import { isInternal } from '../outcome/history/records';
import { isSafeToRetry } from '../outcome/history/repeats';
import type { NamedRun } from '../outcome/history/named-run';
import { planId } from '../search/plan';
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
  return finish(plan, contrast(baseline, nameCalls(plan, recording, naming)), reference, redactor);
}

export function nameCalls(plan: Plan, recording: Recording, naming: Naming): NamedRun {
  const faulted = plan.map(({ path }) => path);
  return { recording, calls: identify(recording.records, naming, faulted) };
}

export function finish(
  plan: Plan,
  contrasted: Contrasted,
  reference: Reference,
  redactor: Redactor,
): Finished {
  const { recording, calls: identified } = contrasted.run;
  const { outcome, controls, observations } = findDifference(
    reference.baseline,
    contrasted,
    redactor,
  );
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
      services: servicesIn(recording),
      sightings: recording.sightings.filter(({ reason }) => reason !== 'unmarked'),
      blindSpots: recording.blindSpots.map((spot) => ({ ...spot, sends: undefined })),
      untried: recording.untried?.length ? recording.untried : undefined,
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
      rows: shownChanges(recording, reference),
      testOutput: recording.test?.output ?? '',
      logs: recording.logs,
    },
  };
  return withoutSecrets(finished, redactor);
}

function servicesIn({ records, sightings, blindSpots }: Recording): string[] {
  const traffic = [...records, ...sightings, ...blindSpots];
  return [...new Set(traffic.flatMap(({ from, to }) => [from, to]))].sort();
}

/** The business comes first, and a queue's own records are left out. */
function shownChanges(
  { stateChanges }: Recording,
  { baseline }: Reference,
): ShownChange[] | undefined {
  const roleOf = ({ store, table }: ShownChange): Role | undefined =>
    baseline.lens.roles[`${store} ${table}`];
  const rank = (change: ShownChange): number => Number(isInternal(roleOf(change)));
  return stateChanges
    ?.filter((change) => !change.ofQueue || (roleOf(change)?.type ?? 'queue') !== 'queue')
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_ROWS_SHOWN)
    .map(({ store, table, before, after }) => ({ store, table, before, after }));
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
    ...(record.held && { held: true }),
    ...(record.second && { second: true }),
    ...(record.answeredAt !== undefined && { answeredMs: since(record.answeredAt) }),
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

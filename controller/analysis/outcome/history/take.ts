// The first step: from a recording whose calls have been named, to its history.
import type { CallRecord } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { urlVariable } from '../../../../wire/stack';
import type { Excuse } from '../../../model/difference';
import { isRecord } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import type { Tables } from '../../../model/outcome';
import type { Recording } from '../../../model/recording';
import { fitsGlob } from '../../identity/template';
import { pricesIn } from '../values/money';
import { inputsIn } from '../values/relations';
import { callEffects } from './call-effects';
import { type CallbackRates, callbackRates, withEarlyCallbacks } from './early-callbacks';
import { deliveriesOf, type RequestTrace, traceRequests } from './events';
import { type RowUse, rowUsesIn } from './first-use';
import type { History, Roles, SeenEffect, SeenRequest } from './history';
import { asTables, type NamedRun, observationsOf } from './named-run';
import { clearedIn, observedEffects, REMOVED } from './observed-effects';
import { learnReaders, type Readers } from './readers';
import { type BookkeepingRules, measureDefaults, measureRoles, mergeRoles } from './records';
import { measureReferences, withReferences } from './references';
import { bodyAsData } from './reply-content';
import { seenRequests } from './requests';
import { storedEffects } from './stored-effects';
import { leavesOf } from './words';

/** The part of the config that says how to read a recording. */
export interface ReadingOptions {
  observations: Record<string, { http?: string }>;
  /** Globs for the fields, headers and cookies of replies that are left out. */
  ignore: string[];
  bookkeeping?: BookkeepingRules;
}

/** What the config and the healthy runs say about where an execution's effects show. */
export interface Lens extends Pick<ReadingOptions, 'ignore' | 'bookkeeping'> {
  readers: Readers;
  roles: Roles;
  /** What the other tests need, to find the first uses among this one's writes. */
  rowUses: RowUse[];
  /** By observation, the service that it asks. */
  observedAt: Record<string, string>;
  /** The observations whose records the test clears away when it begins. */
  cleared: string[];
  callbacks: CallbackRates;
}

export function learnLens(runs: NamedRun[], options: ReadingOptions): Lens {
  const { observations, ignore, bookkeeping = {} } = options;
  const { recording, calls } = runs.at(-1) as NamedRun;
  const traces = traceRequests(calls);
  const stored = storedEffects(recording, traces);
  const roles = {
    ...measureRoles(stored, traces, bookkeeping),
    ...measureDefaults(stored, traces),
    ...measureReferences(stored, traces),
  };
  const callees = [...new Set(calls.map(({ record }) => record.to))];
  const asked = Object.entries(observations).flatMap(([name, { http = '' }]) =>
    callees
      .filter((service) => new RegExp(`\\b${urlVariable(service)}(_\\d+)?\\b`).test(http))
      .map((service) => [name, service] as const),
  );
  const observedAt = Object.fromEntries(asked);
  const { before, after } = observedIn(recording);
  const observed = observedEffects(after, before, traces, observedAt);
  return {
    ignore,
    bookkeeping,
    roles,
    rowUses: rowUsesIn(stored, traces, recording.period),
    readers: learnReaders(traces, stored, observed, roles, recording.storesRead ?? []),
    observedAt,
    callbacks: callbackRates(runs.flatMap((run) => run.calls)),
    cleared: clearedIn(runs.map((run) => observedIn(run.recording))),
  };
}

/** `pretended` observations replace the real ones of the same names. */
export function historyOf(
  { calls, recording }: NamedRun,
  lens: Lens,
  pretended: Tables = {},
): History {
  const { before, after: observed } = observedIn(recording);
  const after = { ...observed, ...pretended };
  const traces = traceRequests(withEarlyCallbacks(calls, lens.callbacks));
  const records = calls.map(({ record }) => record);
  const faulted = records.filter(({ fault }) => fault !== undefined);
  const faultAt = faulted[0]?.startedAt;
  const stored = storedEffects(recording, traces, faultAt);
  const roles = mergeRoles([
    lens.roles,
    measureRoles(stored, traces, lens.bookkeeping ?? {}, lens.roles),
    measureDefaults(stored, traces),
  ]);
  const changed: SeenEffect[] = [
    ...observedEffects(after, before, traces, lens.observedAt),
    ...stored.map((row) => withReferences(row, roles)),
    ...traces.flatMap((trace) => callEffects(trace, lens.readers, faultAt)),
  ];
  const excuses = changed.map((effect) => whyNoEffect(effect, lens));
  return {
    period: recording.period,
    requests: seenRequests(traces, recording, faultAt).map((request) =>
      withoutIgnored(request, lens.ignore),
    ),
    effects: changed.filter((_, at) => !excuses[at]),
    roles,
    excuses: uniqueBy(
      excuses.flatMap((excuse) => excuse ?? []),
      ({ about }) => about,
    ),
    injected: faulted.flatMap(({ substitute }) => leavesOf(bodyAsData(substitute?.body ?? ''))),
    inputs: Object.fromEntries(traces.flatMap(inputsOf)),
    prices: pricesIn(records),
    observed: Object.keys(after),
    writeCalls: records.reduce((sum, record) => sum + timesWritten(record), 0),
    crashed: [...new Set(recording.crashes.map(({ service }) => service))].sort(),
    stillQueued: (recording.pendingWork ?? []).map(({ broker, queue }) => `${broker} ${queue}`),
  };
}

function observedIn(recording: Recording): { before: Tables; after: Tables } {
  // What the test reports was not read before it, even if a declared observation has its name.
  const declared = Object.entries(recording.declaredBefore).filter(
    ([name]) => !(name in recording.report.observations),
  );
  return { before: asTables(Object.fromEntries(declared)), after: observationsOf(recording) };
}

function inputsOf({ key, entries: [{ record }] }: RequestTrace): [string, number][] {
  const query = Object.fromEntries(new URLSearchParams(record.query));
  return inputsIn({ query, body: parseBody(record.request.body, record.request.headers) }, key);
}

const timesWritten = (record: CallRecord): number =>
  record.parentKey !== null && record.write && record.reply !== null ? deliveriesOf(record) : 0;

function whyNoEffect({ name }: SeenEffect, lens: Lens): Excuse | undefined {
  if (lens.cleared.some((observation) => name === observation + REMOVED)) {
    const because = 'every healthy run clears away what the run before it left there';
    return { basis: 'measured', about: name, because };
  }
}

function withoutIgnored(request: SeenRequest, ignore: string[]): SeenRequest {
  if (ignore.length === 0) return request;
  const isIgnored = (path: string): boolean =>
    ignore.some((glob) => fitsGlob(glob, path) || fitsGlob(`*.${glob}`, path));
  const trim = (value: unknown, path: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => trim(item, path));
    if (!isRecord(value)) return value;
    const fields = Object.entries(value)
      .map(([key, inner]) => ({ key, inner, place: path === '' ? key : `${path}.${key}` }))
      .filter(({ place }) => !isIgnored(place));
    return Object.fromEntries(fields.map(({ key, inner, place }) => [key, trim(inner, place)]));
  };
  const replies = request.replies.map((reply) => ({
    ...reply,
    content: trim(reply.content, '') as typeof reply.content,
  }));
  return { ...request, replies };
}

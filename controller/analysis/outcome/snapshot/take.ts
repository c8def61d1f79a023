import { isRecord } from '../../../model/fingerprint';
import type { Tables } from '../../../model/outcome';
import { fitsGlob } from '../../identity/template';
import { callEffects, type Readers } from './call-effects';
import { earlyReadsIn } from './early-reads';
import { fieldsToComeIn } from './fields-to-come';
import { asTables, type NamedRun, observationsOf } from './named-run';
import { observedEffects } from './observed-effects';
import { seenRequest, traceRequests } from './requests';
import type { SeenRequest, Snapshot } from './snapshot';
import { storedEffects } from './stored-effects';

/** What decides which parts of a recording belong to its outcome. */
export interface Lens {
  readers: Readers;
  /** Globs for the fields, headers and cookies of replies that are left out. */
  ignore: string[];
}

/** `pretended` observations replace the real ones of the same names. */
export function takeSnapshot(
  { calls, recording }: NamedRun,
  lens: Lens,
  pretended: Tables = {},
): Snapshot {
  const after = { ...observationsOf(recording), ...pretended };
  // What the test reports was not read before it, even if a declared observation has its name.
  const isDeclared = ([name]: [string, unknown]): boolean =>
    !(name in recording.report.observations);
  const before = asTables(
    Object.fromEntries(Object.entries(recording.declaredBefore).filter(isDeclared)),
  );
  const traces = traceRequests(calls);
  const earlyReads = earlyReadsIn(traces, recording.test?.code === 0);
  const fieldsToCome = fieldsToComeIn(calls.map(({ record }) => record));
  const inner = calls.filter(({ parent }) => parent !== null);
  return {
    period: recording.period,
    requests: traces.map((trace) =>
      withoutIgnored(seenRequest(trace, earlyReads, fieldsToCome), lens.ignore),
    ),
    effects: [
      ...observedEffects(after, before, traces),
      ...storedEffects(recording.stateChanges ?? [], traces),
      ...traces.flatMap((trace) => callEffects(trace, lens.readers)),
    ],
    observed: Object.keys(after),
    writeCalls: inner.filter(({ record }) => record.write && record.reply !== null).length,
    crashed: [...new Set(recording.crashes.map(({ service }) => service))].sort(),
    stillQueued: (recording.pendingWork ?? []).map(({ broker, queue }) => `${broker} ${queue}`),
  };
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

// Keeps secrets out of an execution. Calls are named and outcomes compared first, so that no id of
// a call depends on what happens to be known as a secret.
import type { Message } from '../../../wire/call';
import type { Content } from '../../../wire/content';
import { REDACTED, type Redactor, suggestsSecret } from '../../../wire/redaction';
import type { CallName, ExactNames } from '../../model/call';
import type { Evidence, Execution, Finished } from '../../model/execution';
import { isRecord } from '../../model/fingerprint';
import type { Recording } from '../../model/recording';
import type { ShownChange, StateChange } from '../../model/state-change';
import {
  asTables,
  type NamedRun,
  observationsOf,
  redactTables,
} from '../outcome/history/named-run';

/** Names are looked for in this much of the base64 of an exact reply. */
const LONGEST_STUDIED = 512 * 1024;

/** Teaches the redactor every value that this run showed under a secret's name. */
export function learnSecrets(recording: Recording, redactor: Redactor): void {
  const { records, secrets = [], stateChanges = [], logs, test } = recording;
  redactor.addSecrets(secrets);
  const texts = new Set([test?.output, ...Object.values(logs)]);
  const fields = new Map<string, [string, string]>();
  for (const { query, request, reply, exactReply } of records) {
    texts.add(query).add(request.body).add(reply?.body);
    if (exactReply && reply?.truncated) {
      texts.add(Buffer.from(exactReply.body.slice(0, LONGEST_STUDIED), 'base64').toString());
    }
    for (const field of [...request.headers, ...(reply?.headers ?? [])]) {
      fields.set(field.join(':'), field);
    }
  }
  const rows = stateChanges.flatMap(({ before, after }) => [before, after]);
  redactor.addSecrets(stateChanges.flatMap(secretsByTable));
  const observed = Object.values(observationsOf(recording)).flat();
  for (const data of [...texts, ...fields.values(), ...rows, ...observed]) redactor.learn(data);
  redactor.spare([...new Set(records.flatMap(({ from, to, operation }) => [from, to, operation]))]);
}

/** In a table such as `api_keys`, the table's name says what a column's does not. */
function secretsByTable({ table, isKey, before, after }: StateChange): string[] {
  if (isKey || !suggestsSecret(table)) return [];
  const values = [before, after]
    .filter(isRecord)
    .flatMap(({ key, value, code }) => [key, value, code]);
  return values.filter((value) => typeof value === 'string');
}

/** All but the outcome, which was made fit to be stored as it was found. */
export function withoutSecrets({ execution, evidence }: Finished, redactor: Redactor): Finished {
  return {
    execution: redactExecution(execution, redactor),
    evidence: redactEvidence(evidence, redactor),
  };
}

/** What sidecars must be told of the calls whose names are stored with gaps. */
export function exactNamesOf(runs: NamedRun[], redactor: Redactor): ExactNames {
  const entries = (runs.at(-1)?.calls ?? []).flatMap(({ name }) => {
    const shown = redactName(name, redactor);
    const { operation, discriminator } = name;
    const exact = { shownOperation: shown.operation, operation, discriminator };
    return JSON.stringify(shown).includes(REDACTED) ? [[name.id, exact] as const] : [];
  });
  return Object.fromEntries(entries);
}

function redactExecution(execution: Execution, redactor: Redactor): Execution {
  const { calls, test, troubles, controls, sightings } = execution;
  return {
    ...execution,
    calls: calls.map((call) => ({
      ...redactName(call, redactor),
      ...(call.hint && { hint: redactContent(call.hint, redactor) }),
    })),
    test: { ...test, failedChecks: test.failedChecks.map((check) => redactor.name(check)) },
    troubles: troubles.map((trouble) => redactor.text(trouble)),
    controls: controls && controls.map((it) => ({ ...it, change: redactor.name(it.change) })),
    sightings: sightings.map((it) => ({ ...it, operation: redactor.name(it.operation) })),
  };
}

function redactName<Named extends CallName>(call: Named, redactor: Redactor): Named {
  const discriminator = redactContent(call.discriminator, redactor);
  return { ...call, operation: redactor.name(call.operation), discriminator };
}

function redactContent(content: Content, redactor: Redactor): Content {
  const fields = Object.entries(content).map(([field, value]) => [
    redactor.name(field),
    // An absent field is empty, and that is no secret.
    value && String(redactor.valueAt(field, value)),
  ]);
  return Object.fromEntries(fields) as Content;
}

/** Tells whether a JSON text holds a known secret. */
export function secretFinder(redactor: Redactor): (json: string) => boolean {
  const holdsSecret = (value: unknown): boolean =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).some((entry) => entry.some(holdsSecret))
      : redactor.name(String(value)) !== String(value);
  return (json) => holdsSecret(JSON.parse(json));
}

export function redactEvidence(evidence: Evidence, redactor: Redactor): Evidence {
  const message = <Kind extends Message>(shown: Kind): Kind => ({
    ...shown,
    headers: shown.headers.map((field) => redactor.value(field) as typeof field),
    body: redactor.text(shown.body),
  });
  const calls = Object.entries(evidence.calls).map(([id, call]) => {
    const { operation, query, request, reply, substitute } = call;
    const redacted = {
      operation: redactor.name(operation),
      query: query && redactor.text(query),
      request: message(request),
      reply: reply && message(reply),
      substitute: substitute && message(substitute),
    };
    return [id, redacted] as const;
  });
  const logs = Object.entries(evidence.logs).map(
    ([name, log]) => [name, redactor.text(log)] as const,
  );
  return {
    ...evidence,
    calls: Object.fromEntries(calls),
    observations: redactTables(asTables(evidence.observations), redactor),
    rows: evidence.rows?.map((row) => redactor.value(row) as ShownChange),
    testOutput: redactor.text(evidence.testOutput),
    logs: Object.fromEntries(logs),
  };
}

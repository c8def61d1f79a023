// The replies that calls got, as data that can be compared between executions.
import { parseBody } from '../../../wire/content';
import { fingerprint } from '../../model/fingerprint';
import type { Tables } from '../../model/outcome';
import type { Identified } from '../identity/identify';
import { normalise } from '../outcome/format-1/normalise';
import type { Volatility } from '../outcome/format-1/volatility';

type Replied = Pick<Identified, 'name' | 'record'>;

/** By the id of a call: its latest reply, and the digest of that. */
type LatestDigests = Map<string, { reply: string; digest: string }>;

/** Normalising is slow, and most calls get the reply that they got in the execution before. */
const latestDigests = new WeakMap<Volatility, LatestDigests>();

/** Successful replies, by the callee and operation that gave them. */
export function replyTables(identified: Replied[]): Tables {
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

/** Equal for two replies that differ only in fresh ids and times. */
export function replyDigest(call: Replied, volatility: Volatility): string {
  const byCall: LatestDigests = latestDigests.get(volatility) ?? new Map();
  latestDigests.set(volatility, byCall);
  const tables = replyTables([call]);
  const reply = JSON.stringify(tables);
  const latest = byCall.get(call.name.id);
  if (latest?.reply === reply) return latest.digest;
  const digest = fingerprint(normalise(tables, [], volatility));
  byCall.set(call.name.id, { reply, digest });
  return digest;
}

// A difference is worked out from values as they were. Here it loses their secrets.
import { REDACTED, type Redactor } from '../../../../wire/redaction';
import type { Difference, Records, ValueChange } from '../../../model/difference';
import { fingerprint, isRecord } from '../../../model/fingerprint';

/** A digest of anything shorter, such as a PIN, would give it away. */
const SHORTEST_TAGGED = 8;
const TAG_DIGITS = 4;

/** That a token is empty, or what shape it usually has, is worth showing and gives nothing away. */
const SAYS_NOTHING = /^(|undefined|null|<[\w ,.:+'-]* [\w ,.:+'-]*>|<varies>)$/;

export function redactedAt(path: string, value: unknown, redactor: Redactor): unknown {
  if (value === null) return value;
  const isBare = typeof value === 'string' && SAYS_NOTHING.test(value);
  return isBare ? redactor.name(value) : redactor.valueAt(path, value);
}

/** Each text that lost a secret gains a few digits of its digest, so that two such texts differ. */
export function taggedAt(path: string, value: unknown, redactor: Redactor): unknown {
  const tag = (exact: unknown, shown: unknown): unknown => {
    if (Array.isArray(shown) && Array.isArray(exact))
      return shown.map((it, at) => tag(exact[at], it));
    if (isRecord(shown) && isRecord(exact)) {
      return Object.fromEntries(
        Object.entries(shown).map(([key, it]) => [key, tag(exact[key], it)]),
      );
    }
    const isLong = typeof exact === 'string' && exact.length >= SHORTEST_TAGGED;
    if (!isLong || typeof shown !== 'string' || shown === exact) return shown;
    const digits = fingerprint([path, exact]).slice(0, TAG_DIGITS);
    return shown.replace(REDACTED, `${REDACTED.slice(0, -1)} ${digits}]`);
  };
  return tag(value, redactedAt(path, value, redactor));
}

/** A path, a key or a subject may hold a secret too. */
export function withNamesRedacted(difference: Difference, redactor: Redactor): Difference {
  const name = (text: string): string => redactor.name(text);
  const records = (it: Records): Records => ({ ...it, name: name(it.name) });
  const change = (it: ValueChange): ValueChange => ({ ...it, path: redactor.text(it.path) });
  return {
    ...difference,
    requests: difference.requests.map((request) => ({
      ...request,
      request: name(request.request),
      route: request.route && name(request.route),
      after: request.after && name(request.after),
      reply: request.reply.map(change),
      effects: request.effects.map((effect) => ({
        ...effect,
        name: name(effect.name),
        noun: name(effect.noun),
        label: effect.label && redactor.text(effect.label),
        records: effect.records && records(effect.records),
        changes: effect.changes?.map(change),
      })),
    })),
    internal: difference.internal?.map(records),
    excuses: difference.excuses?.map((excuse) => ({ ...excuse, about: name(excuse.about) })),
    stillQueued: difference.stillQueued?.map(name),
    counts: difference.counts.map((count) => ({ ...count, name: name(count.name) })),
  };
}

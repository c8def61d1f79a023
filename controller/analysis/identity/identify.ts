import type { CallRecord } from '../../../wire/call';
import type { Content } from '../../../wire/content';
import { traitsOf } from '../../../wire/protocols';
import type { CallName, CallPath } from '../../model/call';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import { looksFresh } from './fresh';
import { attemptKey, nameCall } from './name';
import {
  type ContentField,
  discriminatingFields,
  fieldsOf,
  type Naming,
  templateOf,
  valueOf,
} from './naming';
import { grammarOf, PROSE } from './template';
import { lineageOf, trace, type Traced } from './trace';

const MOST_HINTS = 6;

export interface Identified {
  name: CallName;
  parent: string | null;
  record: CallRecord;
  /** Content that was the same in both healthy runs. */
  hint: Content;
  /** It overlapped a sibling with the same name, or its parent is a guess. */
  indistinguishable: boolean;
}

/** Names an execution's calls, in the order that they started. `planned` are its plan's calls. */
export function identify(
  records: CallRecord[],
  healthy: Naming,
  planned: CallPath[] = [],
): Identified[] {
  const naming = taughtBy(planned, healthy);
  const traced = trace(records, (call, issued) => templateOf(naming, call, issued));
  const fields = new Map(
    [...groupBy(traced, ({ lineage }) => lineage)].map(([lineage, calls]) => [
      lineage,
      naming.lineages[lineage]?.fields ?? fieldsOfDiscovered(naming, calls),
    ]),
  );

  const byKey = new Map<string | null, Identified>();
  const latest = new Map<string, Identified>();
  let polls = 0;
  for (const { record, shape, content, lineage } of traced) {
    const parent = byKey.get(record.parentKey)?.name.id ?? null;
    const discriminator = Object.fromEntries(
      (fields.get(lineage) ?? []).map((field) => [field.name, valueOf(naming, content, field)]),
    );
    const key = `${parent} ${attemptKey({ ...shape, discriminator })}`;
    const previous = latest.get(key);
    if (record.poll && previous) {
      // It takes no occurrence, so the next read of something else has the same name in every run.
      const name = { ...previous.name, id: fingerprint([previous.name.id, ++polls]) };
      byKey.set(record.key, { ...previous, name, record, indistinguishable: false });
      continue;
    }
    const overlaps = previous !== undefined && previous.record.endedAt > record.startedAt;
    if (overlaps) previous.indistinguishable = true;

    const hinted = (naming.lineages[lineage]?.stable ?? []).filter(
      (name) => name in content && !isInTemplate(name, shape.operation, content),
    );
    const call: Identified = {
      name: nameCall(parent, {
        ...shape,
        discriminator,
        occurrence: (previous?.name.occurrence ?? 0) + 1,
      }),
      parent,
      record,
      hint: Object.fromEntries(
        hinted.slice(0, MOST_HINTS).map((name) => [name, content[name] ?? '']),
      ),
      indistinguishable: overlaps || record.parentUncertain === true,
    };
    latest.set(key, call);
    byKey.set(record.key, call);
  }
  return [...byKey.values()];
}

const isInTemplate = (field: string, template: string, content: Content): boolean =>
  field.startsWith('path.') && template.includes(content[field] ?? '');

/** A planned call that the healthy runs never made must be named as it was when it was found. */
function taughtBy(planned: CallPath[], healthy: Naming): Naming {
  const naming = {
    ...healthy,
    operations: [...healthy.operations],
    lineages: { ...healthy.lineages },
  };
  for (const path of planned) {
    let lineage: string | undefined;
    for (const step of path) {
      lineage = lineageOf(lineage, step);
      if (naming.lineages[lineage]) continue;
      const fields = Object.entries(step.discriminator).map(([name, value]) => ({
        name,
        scrubbed:
          traitsOf(step.protocol).identity !== undefined || value.includes(PROSE.placeholder),
      }));
      naming.lineages[lineage] = { stable: [], fields };
      if (grammarOf(step.protocol)) {
        naming.operations.push({ template: step.operation, to: step.to, sparesWords: true });
      }
    }
  }
  return naming;
}

/** With no second run to compare, content counts as stable unless it looks fresh. */
function fieldsOfDiscovered(naming: Naming, calls: Traced[]): ContentField[] {
  const onlyRetries = [...groupBy(calls, ({ record }) => record.parentKey).values()].every(
    (siblings) => siblings.slice(0, -1).every(({ record }) => !succeeded(record)),
  );
  const candidates = (onlyRetries ? [] : fieldsOf(calls)).map((name) => ({
    name,
    scrubbed: calls.some(
      ({ content }) => looksFresh(content[name] ?? '') || /\d\d:\d\d/.test(content[name] ?? ''),
    ),
  }));
  return discriminatingFields(naming, calls, candidates);
}

/** Whether the caller got a successful reply. */
export function succeeded({ ending, substitute, reply }: CallRecord): boolean {
  return ending === 'replied' && (substitute ?? reply)?.class === 'success';
}

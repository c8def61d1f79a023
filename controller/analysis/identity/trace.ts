import type { CallRecord, CallShape } from '../../../wire/call';
import { type Content, contentOf, parseBody } from '../../../wire/content';
import { fingerprint } from '../../model/fingerprint';
import { isIdKey } from './fresh';
import { shapeKey } from './name';

/** A record placed in its call tree. */
export interface Traced {
  record: CallRecord;
  shape: CallShape;
  content: Content;
  /** The shapes of the call and its ancestors: its place in the tree, whichever attempt it is. */
  lineage: string;
}

export const lineageOf = (parent: string | undefined, shape: CallShape): string =>
  fingerprint([parent, shapeKey(shape)]);

/** Orders records by their start and normalises them. One whose parent is unknown is left out. */
export function trace(
  records: CallRecord[],
  normalise: (call: CallShape, issued: ReadonlySet<string>) => string,
): Traced[] {
  const replies = [...records].sort((a, b) => b.endedAt - a.endedAt);
  const issued = new Set<string>();
  const traced = new Map<string, Traced>();

  for (const record of [...records].sort((a, b) => a.startedAt - b.startedAt)) {
    while ((replies.at(-1)?.endedAt ?? Infinity) <= record.startedAt) {
      collectIds(replies.pop()?.reply, issued);
    }
    const parent = record.parentKey === null ? undefined : traced.get(record.parentKey);
    if (record.parentKey !== null && !parent) continue;
    const { from, to, protocol } = record;
    const shape = { from, to, protocol, operation: normalise(record, issued) };
    const lineage = lineageOf(parent?.lineage, shape);
    traced.set(record.key, { record, shape, content: contentOf(record), lineage });
  }
  return [...traced.values()];
}

function collectIds(reply: CallRecord['reply'] | undefined, ids: Set<string>): void {
  if (!reply) return;
  const location = reply.headers.find(([name]) => name.toLowerCase() === 'location')?.[1];
  if (reply.result === '201' && location) ids.add(location.slice(location.lastIndexOf('/') + 1));

  const unread: [string, unknown][] = [['', parseBody(reply.body, reply.headers)]];
  for (const [key, value] of unread) {
    if (typeof value === 'string' && isIdKey(key)) ids.add(value);
    if (typeof value !== 'object' || value === null) continue;
    for (const entry of Object.entries(value)) unread.push(entry);
  }
  ids.delete('');
}

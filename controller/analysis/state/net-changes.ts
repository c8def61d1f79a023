// What each request did to one row in all. Which steps a look happens to catch is a matter of timing,
// and so is whether a request's late work, such as a retried job, comes before the next request or after it.
import type { CallRecord } from '../../../wire/call';
import { canonical } from '../../model/fingerprint';

type Row = Record<string, unknown> | null;

interface Step {
  entry: CallRecord;
  before: Row;
  after: Row;
  seenAt: number;
}

/**
 * `steps` are those of one row, in their order. A late step counts as if it had come before the later
 * requests, and its values then last through them. So what it overwrote is missing from their changes.
 */
export function netChanges<Own extends Step>(steps: Own[]): Own[] {
  const changes: Own[] = [];
  for (const step of steps) {
    let own = changes.find(({ entry }) => entry === step.entry);
    const later = changes.filter((it) => it !== own && it.entry.startedAt >= step.entry.endedAt);
    const found = later[0]?.before;
    // A row that a later request made was never there for this one to find.
    const overtakers = own || found ? later : [];
    if (!own) {
      own = { ...step, before: found ?? step.before, after: found ?? step.before };
      changes.splice(changes.length - overtakers.length, 0, own);
    }
    own.after = overtakers.length > 0 ? withStep(own.after, step) : step.after;
    own.seenAt = step.seenAt;
    for (const other of overtakers) {
      other.before = withStep(other.before, step);
      other.after = withStep(other.after, step);
    }
  }
  return changes.filter(({ before, after }) => canonical(before) !== canonical(after));
}

/** A number that another request has moved too is moved by as much. */
function withStep(row: Row, { before, after }: Step): Row {
  if (!before || !after) return after;
  if (!row) return null;
  const fields = Object.keys({ ...row, ...after }).flatMap((field): [string, unknown][] => {
    const [held, was, is] = [row[field], before[field], after[field]];
    if (canonical(was) === canonical(is)) return field in row ? [[field, held]] : [];
    if (typeof held === 'number' && typeof was === 'number' && typeof is === 'number')
      return [[field, is + (held - was)]];
    return field in after ? [[field, is]] : [];
  });
  return Object.fromEntries(fields);
}

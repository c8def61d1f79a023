// A race can do harm only through a read that the other request's work changes. Running the two
// requests in turn shows which reads those are.
import type { CallRecord } from '../../../wire/call';
import { parseBody } from '../../../wire/content';
import type { Call } from '../../model/call';
import { isRecord } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import { replaceTimes } from '../identity/fresh';
import type { Identified } from '../identity/identify';
import { shapeKey } from '../identity/name';
import { RecordTree } from '../identity/record-tree';

/** Of `points`, each that is the first to follow such a read. `calls` are those of a run in turn. */
export function contestedPoints(points: Call[], calls: Identified[], healthy: Call[]): Call[] {
  const tree = new RecordTree(calls.map(({ record }) => record));
  const isOfSecond = ({ record }: Identified): boolean =>
    tree.lineOf(record).some(({ second }) => second);
  const first = calls.find(({ record }) => record.second)?.record.parentKey;
  const reads = calls.filter(
    ({ record }) => !record.write && tree.lineOf(record).at(-1)?.key === first,
  );
  const ofSecond = groupBy(reads.filter(isOfSecond), ({ name }) => shapeKey(name));
  const contested = reads
    .filter((read) => !isOfSecond(read))
    .filter(({ name, record }) => {
      const twin = ofSecond.get(shapeKey(name))?.shift();
      return twin !== undefined && readsOtherwise(record, twin.record);
    });
  const ends = contested.map(({ name }) => healthy.find(({ id }) => id === name.id)?.endMs);
  const following = ends.map((endMs = Infinity) => points.find((point) => point.endMs >= endMs));
  return points.filter((point) => following.includes(point));
}

function readsOtherwise(one: CallRecord, other: CallRecord): boolean {
  const textOf = (text = ''): string => replaceTimes(text, '').replace(/\b\d{10}(\d{3})?\b/g, '');
  const asked = ({ operation, query, request }: CallRecord): string =>
    textOf(`${operation} ${query} ${request.body}`);
  // Each may ask about its own new records, and yet one finds more.
  if (asked(one) !== asked(other)) return rowCountOf(one) !== rowCountOf(other);
  // Evidence holds only the first rows of a reply.
  return (
    one.reply?.size !== other.reply?.size || textOf(one.reply?.body) !== textOf(other.reply?.body)
  );
}

function rowCountOf({ reply }: CallRecord): number | undefined {
  const body = reply && parseBody(reply.body, reply.headers);
  return (isRecord(body) ? Object.values(body) : [body]).find(Array.isArray)?.length;
}

// Finds the entry request behind each row that changed between two looks at the stores.
import { type CallRecord, type SightingReason, TEST_CALLER } from '../../../wire/call';
import { isInFiles } from '../../../wire/file-site';
import { canonical } from '../../model/fingerprint';
import type { Traffic } from '../../model/recording';
import type { StoreLook } from '../../model/store-look';
import { RecordTree } from '../identity/record-tree';
import { writesTo } from '../identity/tables';

type Row = StoreLook['rows'][number];

/** The time within which a look's changes were made, and that look's own start. */
export interface LookSpan {
  from: number;
  lookedAt: number;
  to: number;
}

/** Shorter values, such as a count, turn up in any statement. */
const SHORTEST_TELLING_VALUE = 4;

export class ChangeCauses {
  private readonly entries: CallRecord[];
  private readonly writes: CallRecord[];
  private readonly entryOf = new Map<CallRecord, CallRecord>();
  /** The cause of each row's latest change, since spans are asked about in their order. */
  private readonly latest = new Map<string, CallRecord | undefined>();

  constructor(private readonly traffic: Pick<Traffic, 'records' | 'sightings' | 'blindSpots'>) {
    const records = traffic.records.toSorted((a, b) => a.startedAt - b.startedAt);
    const tree = new RecordTree(records);
    for (const call of records) this.entryOf.set(call, tree.lineOf(call).at(-1) ?? call);
    this.entries = records.filter(({ parentKey }) => parentKey === null);
    this.writes = records.filter(({ write }) => write);
  }

  /**
   * For the rows of one store in one span, the best evidence first. A row has no cause if the test
   * changed it directly, or an unmarked request did, or background work on its own.
   */
  within(store: string, span: LookSpan): (row: Row) => CallRecord | undefined {
    const writes = this.writesThatMayShow(store, span);
    const begun = this.entries.filter(({ startedAt }) => startedAt <= span.lookedAt);
    // Its reply is held until the look is over.
    const underWay = begun.findLast(({ endedAt }) => endedAt >= span.lookedAt);
    const isUnread = this.traffic.blindSpots.some(({ to }) => to.startsWith(`${store}:`));

    const causeOf = (row: Row): CallRecord | undefined => {
      if (isInFiles(store)) return underWay ?? this.causeByTime(row, span, begun);
      const naming = writes.filter((call) => writesTo(call, row));
      if (naming.length > 0) return this.likeliest(naming, row);
      // A worker that polls a table of orders carries on with what a request began there.
      if (this.isSighted(row, ['noise'])) return this.latest.get(idOf(row));
      // A trigger, a cascade or a script changes rows that no call names.
      const cause = this.likeliest(writes, row) ?? underWay;
      const mayBeLateWork = isUnread || this.isSighted(row, ['background', 'ambiguous']);
      return cause ?? (mayBeLateWork ? begun.at(-1) : undefined);
    };
    return (row) => {
      const cause = causeOf(row);
      this.latest.set(idOf(row), cause);
      return cause;
    };
  }

  /**
   * The work of two requests may update one row between two looks. Gives the fields that only the writes
   * of some other request than `cause` name, beside the row's id.
   */
  fieldsOfOthers(
    store: string,
    span: LookSpan,
  ): (row: Row, cause: CallRecord) => Map<CallRecord, string[]> {
    const writes = this.writesThatMayShow(store, span);
    return (row, cause) => this.sharesOf(row, cause, writes);
  }

  private sharesOf(row: Row, cause: CallRecord, inSpan: CallRecord[]): Map<CallRecord, string[]> {
    const { before, after, idField } = row;
    const id = String(after?.[idField ?? ''] ?? '');
    if (!before || !after || id.length < SHORTEST_TELLING_VALUE) return new Map();
    const writes = inSpan.filter((call) => writesTo(call, row) && call.request.body.includes(id));
    const wordsOf = ({ operation, request }: CallRecord): string[] =>
      `${operation} ${request.body}`.split(/\W+/);
    const shares = new Map<CallRecord, string[]>();
    if (writes.every((call) => this.entryOf.get(call) === cause)) return shares;
    for (const field of Object.keys(after)) {
      if (canonical(before[field]) === canonical(after[field])) continue;
      const naming = writes.filter((call) => wordsOf(call).includes(field));
      const [only, another] = new Set(naming.map((call) => this.entryOf.get(call)));
      if (only && !another && only !== cause)
        shares.set(only, [...(shares.get(only) ?? []), field]);
    }
    return shares;
  }

  /**
   * A write shows only when it is committed, which may be by a later write under the same parent.
   * A job that the request set off commits only its own.
   */
  private writesThatMayShow(store: string, { from, to }: LookSpan): CallRecord[] {
    const begun = this.writes.filter((call) => call.to === store && call.startedAt <= to);
    const during = begun.filter(({ endedAt }) => endedAt >= from);
    const writing = new Set(during.map(({ parentKey }) => parentKey));
    return begun.filter(({ parentKey }) => writing.has(parentKey));
  }

  /** No call leads to a file, so only its time ties a change there to a request. */
  private causeByTime(row: Row, { from }: LookSpan, begun: CallRecord[]): CallRecord | undefined {
    // What the test saves once it has given up, such as a screenshot, comes after the last call.
    const since = row.isSharedWithTest ? Math.max(from, row.writtenAt ?? from) : from;
    const working = [...this.entryOf].findLast(
      ([call, entry]) =>
        begun.includes(entry) &&
        call.endedAt >= since &&
        // Work that went on after the reply, or a request that never got one.
        (call === entry ? entry.reply === null : call.endedAt > entry.endedAt),
    );
    if (working) return working[1];
    const hasOtherWriters =
      row.isSharedWithTest || this.traffic.sightings.some((call) => call.from === TEST_CALLER);
    return hasOtherWriters ? undefined : begun.at(-1);
  }

  /** The request whose write carried the most of the row's values, and of several the latest. */
  private likeliest(writes: CallRecord[], { before, after }: Row): CallRecord | undefined {
    const entries = new Set(writes.map((call) => this.entryOf.get(call)));
    if (entries.size <= 1) return [...entries][0];
    const values = Object.values(after ?? before ?? {})
      .map(String)
      .filter(({ length }) => length >= SHORTEST_TELLING_VALUE);
    const carried = ({ request }: CallRecord): number =>
      values.filter((value) => request.body.includes(value)).length;
    const scores = writes.map(carried);
    return this.entryOf.get(writes[scores.lastIndexOf(Math.max(...scores))] as CallRecord);
  }

  private isSighted(row: Row, reasons: SightingReason[]): boolean {
    return this.traffic.sightings.some(
      (call) => call.to === row.store && reasons.includes(call.reason) && writesTo(call, row),
    );
  }
}

const idOf = ({ store, rowId }: Row): string => `${store} ${rowId}`;

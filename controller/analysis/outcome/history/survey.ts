// Measures which records a customer ever meets. A name only says where to ask for stronger evidence:
// records that turn out to be internal are still compared, and still asked about.
import type { CallRecord } from '../../../../wire/call';
import { canonical, isRecord } from '../../../model/fingerprint';
import type { StateChange } from '../../../model/state-change';
import { isIdKey, looksFresh } from '../../identity/fresh';
import { mentions } from '../../identity/tables';
import { isNumeral } from '../values/counters';
import { MONEY_NAME } from '../values/money';
import { wordTokensOf } from '../values/tokens';
import { type CallEvent, leavesApp, type RequestTrace, wasCarriedOut } from './events';
import type { Role } from './history';
import { looksOfName } from './looks';
import { bodyAsData } from './reply-content';
import { placeOf, type StoredEffect } from './stored-effects';
import { leavesOf, SHORTEST_VALUE, wordsIn, wordsSent } from './words';

const MOST_ROWS_STUDIED = 100;
/** A smaller number turns up in any call by chance. */
const SMALLEST_AMOUNT = 10;

const TEMPORARY_FILE = /\.(te?mp|lock|pid|part)$|(^|\/)te?mp\/[^/]*$/i;

/** What one run changed in one table, or in one family of keys or files. */
export type Rows = [StoredEffect, ...StoredEffect[]];

export class Survey {
  private readonly calls: CallRecord[];
  /** The words that customers sent or got, and those of the calls that left the app. */
  private readonly exchanged: Set<string>;
  private readonly sentOut: Set<string>;
  private readonly outgoing: CallRecord[];
  private readonly suspects: Map<Rows, string | undefined>;
  private readonly words = new Map<CallRecord, string[]>();

  constructor(
    private readonly tables: Rows[],
    private readonly traces: RequestTrace[],
  ) {
    const caused = traces.flatMap((trace) => trace.caused);
    this.calls = caused.map(({ record }) => record);
    const entries = traces.flatMap((trace) => trace.entries);
    const outgoing = caused.filter((call) => call.record.write && leavesApp(call));
    this.exchanged = new Set(
      entries.flatMap((it) => [...wordsSent(it), ...this.wordsGot(it.record)]),
    );
    this.outgoing = outgoing.map(({ record }) => record);
    this.sentOut = new Set(
      outgoing.flatMap((it) => [...wordsSent(it), ...this.wordsGot(it.record)]),
    );
    this.suspects = new Map(tables.map((rows) => [rows, this.looksOf(rows)]));
  }

  roleOf(rows: Rows): Role {
    if (rows[0].change.kind) return { type: 'presumed' };
    if (rows.some(({ change }) => change.ofQueue) && !this.isReadForCustomer(rows))
      return { type: 'queue' };
    const looksLike = this.suspects.get(rows);
    if (looksLike) {
      if (this.isMetAlone(rows) || this.isShown(rows)) return { type: 'met' };
      return this.notesAmountSent(rows) ? { type: 'presumed' } : { type: 'internal', looksLike };
    }
    if (valuesOf(rows).some((value) => this.isMet(value))) {
      return { type: this.isMetAlone(rows) ? 'met' : 'presumed' };
    }
    return { type: this.standsApart(rows) ? 'internal' : 'presumed' };
  }

  /** What records look like that an app may keep for itself. */
  private looksOf(rows: Rows): string | undefined {
    const [{ change, records }] = rows;
    const named = looksOfName(records.name.slice(change.store.length))?.looksLike;
    if (named) return named;
    if (change.thing && TEMPORARY_FILE.test(change.table)) return 'temporary files';
    if (change.isKey && rows.every(({ value }) => isRecord(value) && 'expiresAt' in value))
      return 'keys that expire';
    const causes = new Set(rows.map(({ request }) => request));
    const reads = this.traces
      .filter(({ key, entries: [entry] }) => causes.has(key) && !entry.record.write)
      .map(({ entries: [entry] }) => entry.name.operation);
    return new Set(reads).size > 1 ? 'records that even reads update' : undefined;
  }

  /** A token that a customer only carries from one request to the next tells them nothing. */
  private isMet(value: string): boolean {
    const words = wordTokensOf(value);
    if (words.length === 0) return false;
    if (words.every((word) => this.sentOut.has(word))) return true;
    return !looksFresh(value) && words.every((word) => this.exchanged.has(word));
  }

  /** Whether a customer meets a value that is here, and that is no copy of one from elsewhere. */
  private isMetAlone(rows: Rows): boolean {
    const met = valuesOf(rows).filter((value) => this.isMet(value));
    if (met.length === 0) return false;
    const others = this.tables.filter((other) => other !== rows && !this.suspects.get(other));
    // What a read gave can be asked for again. The answer to a charge cannot.
    const sources = this.calls.filter((it) => !concerns(it, rows) && !this.outgoing.includes(it));
    const elsewhere = new Set([
      ...others.flatMap(valuesOf).flatMap(wordTokensOf),
      ...sources.flatMap((call) => this.wordsGot(call)),
    ]);
    return met.some((value) => wordTokensOf(value).some((word) => !elsewhere.has(word)));
  }

  /** Whether a later request shows its customer a value that it can only have from this table. */
  private isShown(rows: Rows): boolean {
    if (rows[0].records.type !== 'table') return false;
    const readers = this.traces.filter(({ caused }) =>
      caused.some(({ record }) => !record.write && concerns(record, rows)),
    );
    // A request that looks there and then writes there is filling a cache.
    if (readers.some(({ key }) => rows.some(({ request }) => request === key))) return false;
    const values = valuesOf(rows).filter((value) => !looksFresh(value));
    return readers.some(({ entries, caused }) => {
      const shown = new Set(entries.flatMap(({ record }) => this.wordsGot(record)));
      const otherwise = new Set([
        ...entries.flatMap(wordsSent),
        ...caused.flatMap(({ record }) => (concerns(record, rows) ? [] : this.wordsGot(record))),
      ]);
      return values
        .map(wordTokensOf)
        .some(
          (words) => words.every((it) => shown.has(it)) && words.some((it) => !otherwise.has(it)),
        );
    });
  }

  /** Whether a row holds a number that left the app, as a ledger holds the amount of a charge. */
  private notesAmountSent(rows: Rows): boolean {
    const isSent = ([field, value]: [string, unknown]): boolean =>
      !isLink(field) &&
      isNumeral(value) &&
      Number(value) >= SMALLEST_AMOUNT &&
      this.sentOut.has(String(value));
    return rows.some(
      ({ records, value }) =>
        records.type === 'table' && isRecord(value) && Object.entries(value).some(isSent),
    );
  }

  /** A worker reads them too, but under a delivery or once the customer has had their reply. */
  private isReadForCustomer(rows: Rows): boolean {
    const reads = ({ record, children }: CallEvent): boolean =>
      children.some(
        (call) =>
          !call.record.delivery &&
          call.record.endedAt <= record.endedAt &&
          ((!call.record.write && concerns(call.record, rows)) || reads(call)),
      );
    return this.traces.some(({ entries }) => entries.some(reads));
  }

  /** Nothing reads it, it points at no other record, and it is not all that its request does. */
  private standsApart(rows: Rows): boolean {
    const [{ change, records, value }] = rows;
    const fields = isRecord(value) ? Object.keys(value) : [];
    if (records.type === 'files' || MONEY_NAME.test([change.table, ...fields].join())) return false;
    if (fields.some((field) => field !== change.idField && !change.isKey && isLink(field)))
      return false;
    const isWritten = this.calls.some((call) => call.write && concerns(call, rows));
    if (!isWritten || this.calls.some((call) => !call.write && concerns(call, rows))) return false;
    if (change.isKey && !this.isBareCounter(change)) return false;
    return rows.every(({ request }) => this.hasOtherWork(request, rows));
  }

  /** A number under a key that names nothing of the customer's. */
  private isBareCounter({ before, after }: StateChange): boolean {
    const { key, value } = after ?? before ?? {};
    const [, ...words] = wordTokensOf(String(key));
    return isNumeral(value) && !words.some((word) => this.exchanged.has(word));
  }

  private hasOtherWork(request: string | undefined, rows: Rows): boolean {
    const { entries, caused = [] } = this.traces.find(({ key }) => key === request) ?? {};
    if (entries?.[0].record.write === false && caused.some(({ record }) => !record.write))
      return true;
    const isMain = (other: Rows): boolean =>
      other !== rows &&
      other.some((row) => row.request === request) &&
      valuesOf(other).some((value) => this.isMet(value));
    return (
      caused.some((call) => wasCarriedOut(call.record) && leavesApp(call)) ||
      this.tables.some(isMain)
    );
  }

  private wordsGot(call: CallRecord): string[] {
    const words = this.words.get(call) ?? wordsIn(call.reply?.body ?? '');
    this.words.set(call, words);
    return words;
  }
}

export const isLink = (field: string): boolean => isIdKey(field) || isIdKey(field.toLowerCase());

const concerns = (call: CallRecord, [{ change }]: Rows): boolean =>
  call.to === change.store && mentions(call, placeOf(change));

/** The values that these changes wrote or took away. Times are left out: they match by chance. */
function valuesOf(rows: StoredEffect[]): string[] {
  const written = rows.slice(0, MOST_ROWS_STUDIED).flatMap(({ change, before, value }) => {
    const fields = Object.entries(isRecord(value) ? value : {});
    return fields
      .filter(([field]) => (change.thing ? /^(name|content)$/.test(field) : true))
      .filter(([field]) => !change.isKey || field === 'value')
      .filter(([field, now]) => !isRecord(before) || canonical(before[field]) !== canonical(now))
      .map(([, now]) => (typeof now === 'string' ? bodyAsData(now) : now));
  });
  return leavesOf(written).filter(
    (value) => value.length >= SHORTEST_VALUE && !/^\d{4}-\d\d-\d\d[T ]\d/.test(value),
  );
}

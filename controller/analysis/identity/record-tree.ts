import type { CallRecord } from '../../../wire/call';

/** Who caused whom, among the records of one execution, before they are named. */
export class RecordTree {
  private readonly byKey: Map<string | null, CallRecord>;

  constructor(records: CallRecord[]) {
    this.byKey = new Map(records.map((record) => [record.key, record]));
  }

  /** Undefined for the parent of an entry request, and for a call that was not recorded. */
  call(key: string | null): CallRecord | undefined {
    return this.byKey.get(key);
  }

  /** Whether a call went on with no caller waiting for it. */
  isUnawaited({ parentKey, delivery, endedAt }: CallRecord): boolean {
    return delivery === true || (this.call(parentKey)?.endedAt ?? Infinity) < endedAt;
  }

  /** The call, its parent, and so on up. */
  lineOf(call: CallRecord): CallRecord[] {
    const line = [call];
    for (let above = this.call(call.parentKey); above; above = this.call(above.parentKey))
      line.push(above);
    return line;
  }
}

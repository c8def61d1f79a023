import { isUtf8 } from 'node:buffer';
import { isSecretName, REDACTED } from '../../../wire/redaction';
import { clip, TEXT_BUDGET } from '../ordered/evidence';

const MOST_ROWS = 10;
const LONGEST_VALUE = 200;

/** A parameter or a column's value as evidence gives it. Null is SQL's NULL. */
export type ShownValue = string | null;

/** Text as it is, and other bytes in hex. */
export function showBytes(value: Buffer | null): ShownValue {
  if (value === null) return null;
  const isText = isUtf8(value) && !value.some((byte) => byte < 0x09);
  const start = value.subarray(0, 4 * LONGEST_VALUE);
  return clip(isText ? start.toString() : `\\x${start.toString('hex')}`, LONGEST_VALUE);
}

/** The first rows of a reply, without their secrets. */
export class RowSample {
  readonly rows: Record<string, ShownValue>[] = [];
  readonly secrets: string[] = [];
  private kept = 0;

  get full(): boolean {
    return this.rows.length >= MOST_ROWS || this.kept > TEXT_BUDGET;
  }

  add(columns: string[], values: ShownValue[]): void {
    const row: Record<string, ShownValue> = Object.create(null);
    for (const [index, value] of values.entries()) {
      if (this.kept > TEXT_BUDGET) return;
      const column = columns[index] ?? String(index + 1);
      const isSecret = isSecretName(column);
      if (isSecret && value !== null) this.secrets.push(value);
      row[column] = isSecret ? REDACTED : value;
      this.kept += column.length + (row[column]?.length ?? 0);
      if (index === 0) this.rows.push(row);
    }
  }
}

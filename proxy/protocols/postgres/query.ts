import { SqlText } from '../sql/text';
import { showBytes, type ShownValue } from '../sql/values';
import { showBinary } from './binary';
import { POSTGRES } from './dialect';
import { FieldReader } from './messages';

const BINARY_FORMAT = 1;

/** SQL that a client has sent, and what either end has said of its parameters and rows. */
export class Query extends SqlText {
  /** The server describes a prepared statement's rows only when asked, which may be just once. */
  columns: string[] = [];
  columnTypes: number[] = [];

  constructor(
    sql: string,
    /** OIDs. A client states them, or asks the server. */
    public parameterTypes: number[] = [],
  ) {
    super(sql, POSTGRES);
  }

  takeParameterDescription(body: Buffer): void {
    const fields = new FieldReader(body);
    this.parameterTypes = fields.list(() => fields.int(4));
  }

  takeRowDescription(body: Buffer): void {
    const fields = new FieldReader(body);
    const columns = fields.list(() => {
      const name = fields.string();
      // The table and the place in it come before the type, and a size, modifier and format after.
      fields.bytes(6);
      const type = fields.int(4);
      fields.bytes(8);
      return { name, type };
    });
    this.columns = columns.map(({ name }) => name);
    this.columnTypes = columns.map(({ type }) => type);
  }
}

/** A single format stands for that of every value, and none for text. */
export function showValues(
  values: (Buffer | null)[],
  types: number[],
  formats: number[],
): ShownValue[] {
  return values.map((value, index) => {
    const format = formats[formats.length === 1 ? 0 : index];
    return format === BINARY_FORMAT ? showBinary(value, types[index]) : showBytes(value);
  });
}

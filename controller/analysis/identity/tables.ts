// The tables and keys that a call to a store names.
import type { CallRecord, CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';

/** A table, or else one key. */
export interface StorePlace {
  table: string;
  isKey?: boolean;
}

/** A table's name without its schema, in lower case. */
export const bareName = (table: string): string => table.replace(/^.*\./, '').toLowerCase();

/** By their bare names. */
export const tablesWrittenBy = ({ protocol, operation }: CallShape): string[] =>
  (traitsOf(protocol).statements?.tablesWritten(operation) ?? []).map(bareName);

/** Whether the call, if it is a write, is to that table or key. */
export function writesTo(
  call: CallShape & Partial<CallRecord>,
  { table, isKey }: StorePlace,
): boolean {
  if (!isKey) return tablesWrittenBy(call).includes(bareName(table));
  const isArgument = call.request?.body.includes(JSON.stringify(table)) ?? false;
  return isArgument || call.operation.endsWith(` ${table}`);
}

/** Whether its operation names that table or key at all, be it to read or to write. */
export function mentions({ operation }: CallShape, { table, isKey }: StorePlace): boolean {
  if (isKey) return operation.endsWith(` ${table}`);
  return operation
    .toLowerCase()
    .split(/[^\w$-]+/)
    .includes(bareName(table));
}

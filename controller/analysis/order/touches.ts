// What a call reads or writes, as far as its name shows.
import { traitsOf } from '../../../wire/protocols';
import type { CallShape } from '../../../wire/call';

/** The tables that a statement writes, or the key of a command. Empty for a call to a service. */
export function writtenBy({ protocol, operation }: CallShape): string[] {
  const { statements, servesCustomers } = traitsOf(protocol);
  if (servesCustomers) return [];
  const names = statements?.tablesWritten(operation) ?? operation.split(' ').slice(1, 2);
  return names.map((name) => name.toLowerCase());
}

/** Whether a read may show what a write changes. Any read of a service may. */
export function mayShow(read: CallShape, write: CallShape): boolean {
  if (read.to !== write.to) return false;
  if (traitsOf(write.protocol).servesCustomers) return true;
  const separator = traitsOf(read.protocol).statements ? /[^\w$-]+/ : ' ';
  const words = read.operation.toLowerCase().split(separator);
  return writtenBy(write).some((name) => words.includes(name));
}

// A ledger grows when something is done. A request log also names the requests that did nothing.
import type { CallRecord } from '../../../wire/call';
import type { WrittenFiles } from '../../../wire/stack';
import { RecordTree } from '../identity/record-tree';

/** The files that have a line for each request that only read, of which there must be one. */
export function requestLogsIn({ service, endings }: WrittenFiles, calls: CallRecord[]): string[] {
  const tree = new RecordTree(calls);
  const writing = new Set(calls.filter(({ write }) => write).flatMap((call) => tree.lineOf(call)));
  const reads = calls
    .filter((call) => call.to === service && call.protocol === 'http' && !writing.has(call))
    .map(({ operation }) => operation.split(' '));
  if (reads.length === 0) return [];
  return Object.entries(endings).flatMap(([path, ending]) => {
    const lines = ending.split('\n');
    const isNoted = (words: string[]): boolean =>
      lines.some((line) => words.every((word) => line.includes(word)));
    return reads.every(isNoted) ? path : [];
  });
}

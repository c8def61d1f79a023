// A ledger grows when something is done. A request log names every request, also those that only ask.
import type { CallRecord } from '../../../wire/call';
import type { WrittenFiles } from '../../../wire/stack';

/** The files that have a line for each request that their service answered, of which one must be a read. */
export function requestLogsIn({ service, endings }: WrittenFiles, calls: CallRecord[]): string[] {
  const requests = calls.filter(
    ({ to, protocol, reply }) => to === service && protocol === 'http' && reply,
  );
  if (requests.every(({ write }) => write)) return [];
  return Object.entries(endings).flatMap(([path, ending]) => {
    const lines = ending.split('\n');
    const isNoted = ({ operation }: CallRecord): boolean => {
      const methodAndPath = operation.split(' ', 2);
      return lines.some((line) => methodAndPath.every((word) => line.includes(word)));
    };
    return requests.every(isNoted) ? path : [];
  });
}

// The questions about files that a service writes inside its own container.
import { posix } from 'node:path';
import type { Untried } from '../../model/project-question';

/** Where nothing shows whether a file is a log or a ledger, its name only words the question. */
const LIKE_A_LOG = /\/logs?\/|\.log$/;
const MOST_ASKED_ONE_BY_ONE = 4;

const REMEDY = 'Give that folder a volume.';

/** Files that differ only in a date or a number are one. */
const familyOf = (path: string): string => path.replace(/\d[\d._-]*\d/g, '*');

const fileIn = (service: string, family: string): Omit<Untried, 'text'> => ({
  type: 'unread-state',
  name: `${family} in ${service}'s container`,
  remedy: REMEDY,
});

export const requestLog = (service: string, path: string): Untried => ({
  ...fileIn(service, familyOf(path)),
  text: `${service} logs every request to ${familyOf(path)} inside its own container, which Heckler does not compare.`,
  isRequestLog: true,
});

/** A file that looks like a log has a question of its own, so that its answer covers no other file. */
export function unreadFiles(service: string, paths: string[]): Untried[] {
  const families = new Set(paths.filter((path) => LIKE_A_LOG.test(path)).map(familyOf));
  const areFew = families.size <= MOST_ASKED_ONE_BY_ONE;
  const other = paths.find((path) => !areFew || !LIKE_A_LOG.test(path));
  const logs = [...(areFew ? families : [])].map((path) => ({
    ...fileIn(service, path),
    text: `${service} writes to ${path} inside its own container, where Heckler neither reads files nor puts them back. That does no harm if the file is only a log.`,
  }));
  if (other === undefined) return logs;
  const text = `${service} writes to ${posix.dirname(other)} inside its own container, where Heckler neither reads files nor puts them back.`;
  return [{ ...fileIn(service, 'the files'), text }, ...logs];
}

/** Whether looking at this service again could raise no further question that matters more. */
export const keepsData = (paths: string[]): boolean => paths.some((path) => !LIKE_A_LOG.test(path));

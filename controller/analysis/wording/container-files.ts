// The questions about files that a service writes inside its own container.
import { posix } from 'node:path';
import type { WrittenFiles } from '../../../wire/stack';
import type { Untried } from '../../model/project-question';

/** Nothing shows whether a file that is appended to is a log or a ledger. Its name only words the question. */
const LIKE_A_LOG = /\/logs?\/|\.log$/;
const MOST_ASKED_ONE_BY_ONE = 4;

const REMEDY = 'Give that folder a volume.';

/** A file that looks like a log has a question of its own, so that its answer covers no other file. */
export function unreadFiles({ service, paths }: WrittenFiles): Untried[] {
  const families = new Set(
    paths.filter((path) => LIKE_A_LOG.test(path)).map((path) => path.replace(/\d[\d._-]*\d/g, '*')),
  );
  const areFew = families.size <= MOST_ASKED_ONE_BY_ONE;
  const other = paths.find((path) => !areFew || !LIKE_A_LOG.test(path));
  const logs = [...(areFew ? families : [])].map((path) => ({
    type: 'unread-state',
    name: `${path} in ${service}'s container`,
    text: `${service} writes to ${path} inside its own container, where Heckler neither reads files nor puts them back. That does no harm if the file is only a log.`,
    remedy: REMEDY,
  }));
  if (other === undefined) return logs;
  const text = `${service} writes to ${posix.dirname(other)} inside its own container, where Heckler neither reads files nor puts them back.`;
  return [
    { type: 'unread-state', name: `the files in ${service}'s container`, text, remedy: REMEDY },
    ...logs,
  ];
}

/** Whether looking at this service again could raise no further question that matters more. */
export const keepsData = ({ paths }: WrittenFiles): boolean =>
  paths.some((path) => !LIKE_A_LOG.test(path));

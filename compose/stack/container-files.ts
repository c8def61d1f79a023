// What services write inside their own containers, where no file agent can read or restore it.
import { posix } from 'node:path';
import { TOOLS_FOLDER } from '../../wire/file-site';
import type { WrittenFiles } from '../../wire/stack';
import { PROJECT_LABEL, quoted, shell } from '../engine/containers';
import { isDatastore } from '../project/storage';
import type { PrivateCopy } from './private-copy';

/** Writable for any user, also where the root is read-only. */
const MARKER = '/dev/shm/.heckler-marker';
/** `-xdev` keeps to the container's own file system. Java's counters change by themselves. */
const FIND_WRITTEN = `find / -xdev -type f -newer ${MARKER} ! -path '/tmp/hsperfdata_*' 2>/dev/null; rm -f ${MARKER}`;
const MOST_FILES_READ = 8;
const ENDING_BYTES = 512 * 1024;

/** See `Stack.watchContainerFiles`. */
export async function watchContainerFiles(
  copy: PrivateCopy,
  skipped: string[],
  signal: AbortSignal,
): Promise<() => Promise<WrittenFiles[]>> {
  const { engine, wrapping } = copy;
  const filters = { label: [`${PROJECT_LABEL}=${wrapping.project}`] };
  const listed = await engine.ask((client) => client.listContainers({ size: true, filters }));
  // Searching a container takes far longer than asking whether it has ever written anything.
  const writers = listed.filter((it) => 'SizeRw' in it && it.SizeRw).map(({ Id }) => Id);
  const containers = await copy.containers();
  const watched = wrapping.members.flatMap(({ name, service, definition }) => {
    const id = containers.get(name)?.Id ?? '';
    const isWatched =
      writers.includes(id) && !skipped.includes(service) && !isDatastore(definition);
    const mounted = containers.get(name)?.Mounts.map(({ Destination }) => Destination) ?? [];
    return isWatched ? { service, id, mounted } : [];
  });
  await Promise.all(watched.map(({ id }) => shell(engine, id, `: >${MARKER}`, signal)));

  return async () => {
    const written = watched.map(async ({ service, id, mounted }) => {
      const found = (await shell(engine, id, FIND_WRITTEN, signal)).split('\n');
      const paths = found.filter((it) => isData(it) && !mounted.includes(it)).sort();
      const endings: WrittenFiles['endings'] = {};
      for (const path of paths.length <= MOST_FILES_READ ? paths : [])
        endings[path] = await shell(engine, id, `tail -c ${ENDING_BYTES} ${quoted(path)}`, signal);
      return { service, paths, endings };
    });
    return (await Promise.all(written)).filter(({ paths }) => paths.length > 0);
  };
}

const isData = (path: string): boolean =>
  posix.isAbsolute(path) && !path.split('/').some((folder) => TOOLS_FOLDER.test(`/${folder}`));

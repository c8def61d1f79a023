// Many files under one folder, such as a repository or a picture's thumbnails, are one effect.
import { posix } from 'node:path';
import { groupBy } from '../../model/group';
import type { StateChange } from '../../model/state-change';

/** Two files of a family stay apart, since the second may be the first made twice. */
const LARGEST_PAIR = 2;
/** Files of different families may have nothing to do with each other, as a log and an upload. */
const LARGEST_MIXTURE = 10;
const NAMES_KEPT = 5;

/** Folds what each request did to files and objects. Other changes stay as they are. */
export function withFileSets(changes: StateChange[]): StateChange[] {
  const isFile = ({ thing }: StateChange): boolean => thing !== undefined;
  const byRequest = groupBy(
    changes.filter(isFile),
    ({ entryKey, store }) => `${entryKey} ${store}`,
  );
  const folded = [...byRequest.values()].flatMap((files) => {
    let sets = fold(files, repositoryOf, 1);
    sets = fold(sets, (file) => `${file.table} ${!file.before} ${!file.after}`, LARGEST_PAIR);
    const deepest = Math.max(...sets.map(({ table }) => table.split('/').length));
    for (let depth = deepest - 1; depth > 0; depth--) {
      sets = fold(sets, ({ table }) => folderAt(table, depth), LARGEST_MIXTURE);
    }
    return sets;
  });
  return [...changes.filter((change) => !isFile(change)), ...folded];
}

const pathOf = ({ before, after }: StateChange): string => String((after ?? before)?.path);

const repositoryOf = (file: StateChange): string | undefined =>
  /^.*?\.git(?=\/)/.exec(pathOf(file))?.[0];

function folderAt(path: string, depth: number): string | undefined {
  const names = path.split('/');
  return names.length > depth ? names.slice(0, depth).join('/') : undefined;
}

/** Makes one of each group that has more than `most`. */
function fold(
  files: StateChange[],
  keyOf: (file: StateChange) => string | undefined,
  most: number,
): StateChange[] {
  return [...groupBy(files, (file) => keyOf(file) ?? file).values()].flatMap((group) =>
    group.length > most ? setOf(group) : group,
  );
}

function setOf(files: [StateChange, ...StateChange[]]): StateChange {
  const [first] = files;
  const isOneFamily = files.every(({ table }) => table === first.table);
  const path = repositoryOf(first) ?? commonFolder(files.map(pathOf));
  const side = (rows: StateChange['after'][]): StateChange['after'] => {
    const present = rows.filter((row) => row !== null);
    if (present.length === 0) return null;
    const count = present.reduce((sum, { files: inner = 1 }) => sum + Number(inner), 0);
    // The shortest name is the original's, beside its thumbnails.
    const names = present
      .flatMap(({ name, names: inner }) => (inner as string[] | undefined) ?? String(name))
      .sort((a, b) => a.length - b.length || a.localeCompare(b));
    return { path, name: names[0], files: count, names: names.slice(0, NAMES_KEPT) };
  };
  const depth = path.split('/').length;
  return {
    ...first,
    thing: 'folder',
    table: isOneFamily ? first.table : `${folderAt(first.table, depth) ?? ''}/**`,
    before: side(files.map(({ before }) => before)),
    after: side(files.map(({ after }) => after)),
  };
}

function commonFolder(paths: string[]): string {
  let folder = posix.dirname(paths[0] ?? '');
  const holdsAll = (): boolean => paths.every((path) => `${path}/`.startsWith(`${folder}/`));
  while (!holdsAll() && folder !== posix.dirname(folder)) folder = posix.dirname(folder);
  return folder;
}

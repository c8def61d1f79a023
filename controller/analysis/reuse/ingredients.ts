// Divides a project's files among its services and its tests. A file whose user is in any doubt
// stays common, which means that a change to it has every plan run again.
import { basename, dirname, extname, resolve } from 'node:path';
import type { ServiceMakeUp } from '../../../wire/stack';
import { fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Ingredients } from '../../model/remembered';

/** Keyed by its absolute path. */
export interface ProjectFile {
  /** Of its path within the project, and its content. */
  digest: string;
  /** The paths and the modules that its text names. */
  loads: string[];
}

export interface ProjectSurvey {
  root: string;
  files: ReadonlyMap<string, ProjectFile>;
  services: Record<string, ServiceMakeUp>;
  /** They run on this machine, where one can load another's files. */
  areLocal: boolean;
  /** A digest. */
  variables: string;
  testCommand: string;
}

const LOOKS_LIKE_TEST = /(^|[/._-])(tests?|specs?|e2e|cypress|features|playwright)([/._-]|$)/i;
/** A runner may read any other single file, such as a manifest, without naming it. */
const PROGRAM = /(?<!\.config|rc|conftest|setup)\.([cm]?[jt]s|py|rb|php|go)$/;

/** `listed` are the tests' files as their runner names them, if the suite was split. */
export function ingredientsOf(survey: ProjectSurvey, listed: string[]): Ingredients {
  const { root, files, services } = survey;
  const paths = [...files.keys()].sort();
  const digestOf = (chosen: string[]): string =>
    fingerprint(chosen.map((path) => files.get(path)?.digest));

  const testFiles = new Map<string, string>();
  for (const name of new Set(listed)) {
    const [path, ...namesakes] = paths.filter((it) => it.endsWith(`/${name}`));
    if (path !== undefined && namesakes.length === 0) testFiles.set(path, name);
  }
  const isTest = (path: string, place: string): boolean =>
    listed.length > 0
      ? listed.some((name) => path.endsWith(`/${name}`))
      : LOOKS_LIKE_TEST.test(path.slice(dirname(place).length));
  const commandWords = survey.testCommand.split(/[^\w.-]+/);
  const mayBeOwn = (place: string): boolean =>
    !holds(place, root) &&
    (!files.has(place) || PROGRAM.test(place)) &&
    !commandWords.includes(basename(place)) &&
    !paths.some((path) => holds(place, path) && isTest(path, place));

  const places = Object.values(services).flatMap(({ runsFrom, builtFrom }) => [
    ...runsFrom,
    ...builtFrom,
  ]);
  const own = unloaded(survey, new Set(places.filter(mayBeOwn)), new Set(testFiles.keys()));
  const filesIn = (among: string[]): string[] =>
    paths.filter((path) => among.some((place) => holds(place, path)));
  return {
    common: fingerprint([survey.variables, digestOf(paths.filter((it) => !isAmong(it, own)))]),
    services: Object.fromEntries(
      Object.entries(services).map(([name, { digest, runsFrom }]) => [
        name,
        fingerprint([digest, digestOf(filesIn(runsFrom))]),
      ]),
    ),
    testFiles: Object.fromEntries(
      [...testFiles].flatMap(([path, name]) => (own.has(path) ? [[name, digestOf([path])]] : [])),
    ),
  };
}

/** The places and test files that no file outside them loads. */
function unloaded(
  { root, files, areLocal }: ProjectSurvey,
  places: Set<string>,
  testFiles: Set<string>,
): Set<string> {
  const own = new Set([...places, ...testFiles]);
  const byStem = groupBy(own, stemOf);
  const byName = groupBy(own, (place) => basename(stemOf(place)));
  const placesAt = (target: string): string[] => [
    ...(byStem.get(stemOf(target)) ?? []),
    ...(byStem.get(target) ?? []),
    ...upFrom(target).filter((place) => own.has(place)),
  ];
  const loadedBy = (path: string, { loads }: ProjectFile): string[] =>
    loads
      .flatMap((named) =>
        /^\.\.?\//.test(named)
          ? [dirname(path), root].flatMap((from) => placesAt(resolve(from, named)))
          : named.split(/[/.]/).flatMap((word) => byName.get(word) ?? []),
      )
      .filter((place) => !holds(place, path));
  const unread = new Map(files);
  // A folder that has turned out to be common may load yet another.
  for (let size = Infinity; own.size < size;) {
    size = own.size;
    for (const [path, file] of unread) {
      if (!areLocal && !testFiles.has(path) && isAmong(path, own)) continue;
      unread.delete(path);
      for (const place of loadedBy(path, file)) own.delete(place);
    }
  }
  return own;
}

const holds = (place: string, path: string): boolean =>
  path === place || path.startsWith(place.endsWith('/') ? place : `${place}/`);

const stemOf = (path: string): string => path.slice(0, path.length - extname(path).length);

/** The path and each folder above it. */
const upFrom = (path: string): string[] =>
  dirname(path) === path ? [path] : [path, ...upFrom(dirname(path))];

const isAmong = (path: string, places: Set<string>): boolean =>
  upFrom(path).some((place) => places.has(place));

// Keeps `.heckler/` out of the app's images, where it would spoil the build cache and leak evidence.
// Only BuildKit can be given another ignore file, so such a context is built from a copy without it.
import { constants, existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { privateFolder } from '../../host/private-folder';
import { HecklerError, messageOf } from '../../wire/errors';
import { toYaml, type YamlFields } from '../override/yaml';
import type { Build, Model } from '../project/model';

type Recipe = Required<Pick<Build, 'context' | 'dockerfile'>>;

/** Runs `build` with the Compose files that point these services at clean contexts. */
export async function withCleanContexts<T>(
  { root, model, services }: { root: string; model: Model; services: string[] },
  build: (files: string[]) => Promise<T>,
): Promise<T> {
  const leftOut = real(privateFolder(root));
  const builds = services.map((service) => {
    const { context = '', dockerfile = 'Dockerfile' } = model.services[service]?.build ?? {};
    return { service, context: isAbsolute(context) ? real(context) : context, dockerfile };
  });
  const soiled = builds.filter((each) => takesIn(each, leftOut));
  if (soiled.length === 0) return build([]);

  const folder = await mkdtemp(join(tmpdir(), 'heckler-build-'));
  try {
    const changes: YamlFields = {};
    for (const [index, context] of [...new Set(soiled.map((each) => each.context))].entries()) {
      const sharing = soiled.filter((each) => each.context === context);
      // BuildKit knows a context that it has seen by its folder's name.
      const copy = join(folder, String(index), basename(context));
      await copyContext(context, sharing, copy, leftOut);
      for (const { service, dockerfile } of sharing) {
        const outside = !holds(context, resolve(context, dockerfile));
        const moved = outside ? { dockerfile: resolve(context, dockerfile) } : {};
        changes[service] = { build: { context: copy, ...moved } };
      }
    }
    const file = join(folder, 'contexts.yaml');
    await writeFile(file, toYaml({ services: changes }, 'Written by Heckler.'));
    return await build([file]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A path that is missing is left for Compose to complain of. */
const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

const holds = (folder: string, path: string): boolean =>
  !/^\.\.(\/|$)/.test(relative(folder, path));

/** A context that is no absolute path is a URL. */
function takesIn(build: Recipe, folder: string): boolean {
  if (!isAbsolute(build.context) || !holds(build.context, folder)) return false;
  const sample = relative(build.context, join(folder, 'runs', 'any', 'run.json'));
  return !ignoreRulesOf(build).every((rules) => rules.ignores(sample));
}

interface IgnoreRules {
  ignores(path: string): boolean;
  /** A line with `!` may bring back something inside this ignored folder. */
  mayKeepInside(folder: string): boolean;
}

/** Those of each builder: BuildKit prefers a file that is named after the Dockerfile. */
function ignoreRulesOf({ context, dockerfile }: Recipe): IgnoreRules[] {
  const named = `${resolve(context, dockerfile)}.dockerignore`;
  return [join(context, '.dockerignore'), ...[named].filter(existsSync)].map((file) => {
    const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
    const rules = dockerignore({ ignorecase: false }).add(text);
    const kept = [...text.matchAll(/^\s*!\s*(?:\.?\/)?([^*?[\\\s]*)/gm)].map(([, at = '']) => at);
    return {
      ignores: (path) => rules.ignores(path),
      mayKeepInside: (folder) => kept.some((at) => at.startsWith(folder) || folder.startsWith(at)),
    };
  });
}

/** The builder applies the ignore file again, so copying too much only takes longer. */
function copyContext(
  context: string,
  builds: Recipe[],
  copy: string,
  leftOut: string,
): Promise<void> {
  const rules = builds.flatMap(ignoreRulesOf);
  const recipes = builds.map(({ dockerfile }) => resolve(context, dockerfile));
  const isWanted = (source: string): boolean => {
    const stats = lstatSync(source);
    if (source === leftOut || stats.isSocket() || stats.isFIFO()) return false;
    if (source.endsWith('.dockerignore') || recipes.some((it) => holds(source, it))) return true;
    const path = relative(context, source);
    if (path === '' || rules.some((each) => !each.ignores(path))) return true;
    return stats.isDirectory() && rules.some((each) => each.mayKeepInside(path));
  };
  return cp(context, copy, {
    recursive: true,
    filter: isWanted,
    mode: constants.COPYFILE_FICLONE,
    preserveTimestamps: true,
    verbatimSymlinks: true,
  }).catch((error: unknown) => {
    throw new HecklerError(
      'build-failed',
      `The build context ${context} could not be copied without .heckler/: ${messageOf(error)}`,
      'Add .heckler to its .dockerignore, so that it needs no copy.',
    );
  });
}

import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { HecklerError } from '../../wire/errors';

export interface ComposeProject {
  root: string;
  /** When empty, found as Compose finds them. */
  files: string[];
  profiles: string[];
  envFiles: string[];
  /** Bind mounts, or paths inside them, that stay the user's own. */
  shareMounts?: string[];
}

const NAMES = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
const OVERRIDES = ['compose', 'docker-compose'].flatMap((base) => [
  `${base}.override.yml`,
  `${base}.override.yaml`,
]);

/** The absolute paths of the project's Compose files. Compose has no command that prints them. */
export function findFiles(project: ComposeProject): string[] {
  const named = project.files.length > 0 ? project.files : namedByVariable(project);
  const files = named?.map((file) => resolve(project.root, file)) ?? search(project.root);
  const missing = files.find((file) => !existsSync(file));
  if (files.length === 0 || missing) {
    throw new HecklerError(
      'no-compose-file',
      missing
        ? `The Compose file ${missing} does not exist.`
        : `There is no Compose file in ${project.root} or above it.`,
      "Run Heckler in the app's folder, or name the file with -f.",
    );
  }
  return files;
}

function namedByVariable({ root, envFiles }: ComposeProject): string[] | undefined {
  const fromFiles = (envFiles.length > 0 ? envFiles : ['.env'])
    .map((file) => resolve(root, file))
    .filter(existsSync)
    .map((file) => parseEnv(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')));
  const env: NodeJS.ProcessEnv = Object.assign({}, ...fromFiles, process.env);
  return env.COMPOSE_FILE
    ? env.COMPOSE_FILE.split(env.COMPOSE_PATH_SEPARATOR || delimiter)
    : undefined;
}

function search(folder: string): string[] {
  const first = (names: string[]): string[] =>
    names
      .map((name) => join(folder, name))
      .filter(existsSync)
      .slice(0, 1);
  const main = first(NAMES);
  if (main.length > 0) return [...main, ...first(OVERRIDES)];
  return dirname(folder) === folder ? [] : search(dirname(folder));
}

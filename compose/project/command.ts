import { delimiter, resolve } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { docker } from '../engine/docker';
import type { ComposeProject } from './files';

/** How to point `docker compose` at a project. */
export interface ComposeInvocation {
  cwd: string;
  args: string[];
  /** Says the same as `args`, for a user's own `docker compose`. */
  env: Record<string, string>;
}

export function invocation(project: ComposeProject, files: string[]): ComposeInvocation {
  const env: Record<string, string> = {
    COMPOSE_FILE: files.join(delimiter),
    COMPOSE_PATH_SEPARATOR: delimiter,
  };
  if (project.profiles.length > 0) env.COMPOSE_PROFILES = project.profiles.join(',');
  if (project.envFiles.length > 0) {
    env.COMPOSE_ENV_FILES = project.envFiles.map((file) => resolve(project.root, file)).join(',');
  }
  // With -f, Compose reads only the `.env` beside the first file. Without, ours too.
  const named = project.files.length > 0 ? files.flatMap((file) => ['-f', file]) : [];
  return { cwd: project.root, args: ['compose', '--ansi', 'never', ...named], env };
}

/** The first with the `!override` tag. */
const OLDEST = '2.24.4';

/** Returns the version of Compose, if it will do. */
export async function requireCompose(): Promise<string> {
  const { ok, stdout, stderr } = await docker(['compose', 'version', '--short']);
  const next = `Install Docker Compose ${OLDEST} or newer: https://docs.docker.com/compose/install/`;
  if (!ok) {
    throw new HecklerError('no-compose', '`docker compose` does not run.', next, stderr.trim());
  }
  // A build from source calls itself "dev".
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (version && version.localeCompare(OLDEST, 'en', { numeric: true }) < 0) {
    throw new HecklerError('compose-too-old', `Docker Compose ${version} is too old.`, next);
  }
  return stdout.trim();
}

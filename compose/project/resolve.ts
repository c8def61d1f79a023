import { HecklerError } from '../../wire/errors';
import { lastLines } from '../../wire/last-lines';
import { docker, type Output } from '../engine/docker';
import { invocation, requireCompose } from './command';
import { findFiles, type ComposeProject } from './files';
import { mapStrings, type Model } from './model';

export interface Resolved {
  files: string[];
  model: Model;
}

/** Has Compose merge, include, extend and interpolate. Needs no engine. */
export async function resolveProject(project: ComposeProject): Promise<Resolved> {
  const files = findFiles(project);
  const { args, ...options } = invocation(project, files);
  const config = (...flags: string[]): Promise<Output> =>
    docker([...args, ...flags, 'config', '--format', 'json'], options);
  const [, active, every] = await Promise.all([
    requireCompose(),
    config(),
    config('--profile', '*'),
  ]);
  if (!active.ok) {
    throw new HecklerError(
      'invalid-compose-file',
      `Compose cannot read ${files.join(', ')}.`,
      'Mend it until `docker compose config` passes.',
      lastLines(active.stderr),
    );
  }
  const started = read(active);
  // An inactive profile may be broken, by an absent env_file for one, and harm nobody.
  const model = every.ok ? read(every) : started;
  return { files, model: { ...model, active: Object.keys(started.services) } };
}

function read({ stdout }: Output): Omit<Model, 'active'> {
  const config = mapStrings(JSON.parse(stdout), (text) => text.replaceAll('$$', '$'));
  const {
    name = '',
    services = {},
    networks = {},
    volumes = {},
    secrets,
    configs,
  } = config as Partial<Model>;
  return { name, services, networks, volumes, secrets, configs };
}

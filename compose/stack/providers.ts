// What a `provider:` service sets up is no container, and only `docker compose down` releases it.
// A note in the stack's folder says how, so that a later command can do so for a killed run.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastLines } from '../../wire/last-lines';
import { docker } from '../engine/docker';
import type { ComposeInvocation } from '../project/command';
import type { PrivateCopy } from './private-copy';

const NOTE = 'providers.json';
const RELEASE_LIMIT_MS = 120_000;

interface ProviderNote extends ComposeInvocation {
  formatVersion: 1;
  project: string;
  services: string[];
}

export function noteProviders({ wrapping, invocation }: PrivateCopy): void {
  const { members, project, folder } = wrapping;
  const services = members.filter(({ definition }) => definition.provider).map(({ name }) => name);
  if (services.length === 0) return;
  const note: ProviderNote = { formatVersion: 1, ...invocation, project, services };
  writeFileSync(join(folder, NOTE), JSON.stringify(note));
}

export async function releaseProviders(folder: string, say: (line: string) => void): Promise<void> {
  const file = join(folder, NOTE);
  if (!existsSync(file)) return;
  const note = JSON.parse(readFileSync(file, 'utf8')) as ProviderNote;
  const { cwd, args, env, project, services } = note;
  // Given the name by a flag, Compose would not read the files, and so know of no provider.
  const { ok, stderr } = await docker([...args, 'down', ...services], {
    cwd,
    env: { ...env, COMPOSE_PROJECT_NAME: project },
    signal: AbortSignal.timeout(RELEASE_LIMIT_MS),
  });
  if (ok) return;
  say(
    `What the provider of ${services.join(', ')} set up may remain (${lastLines(stderr, 1)}). ` +
      `Release it with: COMPOSE_PROJECT_NAME=${project} docker compose down`,
  );
}

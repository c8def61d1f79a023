import type { SecretSources } from '../../wire/redaction';
import type { ComposeService, Model } from './model';

/** The fields of a service that can carry a value, as Compose normalises them. */
interface Configured {
  environment?: Record<string, string | null>;
  command?: string[] | null;
  entrypoint?: string[] | null;
  healthcheck?: { test?: string[] };
  build?: { context?: string; args?: Record<string, string | null> };
}

export function secretSourcesOf({ services, secrets = {}, configs = {} }: Model): SecretSources {
  const all = Object.values(services) as (ComposeService & Configured)[];
  const declared = [...Object.values(secrets), ...Object.values(configs)];
  const mounts = all.flatMap(({ volumes = [] }) => volumes).filter(({ type }) => type === 'bind');
  const commands = all.flatMap((it) => [it.command, it.entrypoint, it.healthcheck?.test]);
  return {
    variables: [
      ...all.flatMap(({ environment = {}, build }) => [environment, build?.args ?? {}]),
      ...Object.values(secrets).map(({ environment = '' }) => ({
        SECRET: process.env[environment],
      })),
    ],
    texts: [...commands, ...declared.map(({ content }) => content)].filter((text) => text != null),
    paths: [
      ...mounts.flatMap(({ source }) => source ?? []),
      ...all.flatMap(({ build }) => build?.context ?? []),
      ...Object.values(configs).flatMap(({ file }) => file ?? []),
    ],
    secretFiles: Object.values(secrets).flatMap(({ file }) => file ?? []),
  };
}

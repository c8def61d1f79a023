import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { HecklerError } from '../../wire/errors';
import { isRecord } from '../model/fingerprint';
import type { Invocation } from '../model/invocation';
import type { Bound } from '../model/plan';
import { sharedFolder } from './folders';
import { type Config, configSchema } from './schema';
import { readYaml, sentence } from './yaml';

const SIZE_LIMIT = 1024 * 1024;
export const CONFIG_FILE = 'heckler.yaml';

/** A key whose entries are all commented out reads as null, and means nothing. */
const fileSchema = z.preprocess(
  (data) =>
    isRecord(data)
      ? Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null))
      : data,
  configSchema,
);

export function findConfigFile(root: string): string | undefined {
  return [CONFIG_FILE, 'heckler.yml']
    .map((name) => join(root, name))
    .find((path) => existsSync(path));
}

/** Compose finds its file from a subfolder too, where a run would be held to no decision. */
export function projectAbove(root: string): string | undefined {
  for (let folder = root; ; folder = dirname(folder)) {
    if (findConfigFile(folder) || existsSync(sharedFolder(folder, 'decisions')))
      return folder === root ? undefined : folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The config file's options, overridden by flags, over the defaults. */
export function loadConfig(root: string, { flags, configFile }: Invocation): Config {
  const file = configFile ? resolve(root, configFile) : findConfigFile(root);
  const written = file ? readYaml(file, 'bad-config', SIZE_LIMIT).as(fileSchema) : {};

  const parsed = configSchema.safeParse({ ...written, ...flags });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const flag = String(issue?.path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new HecklerError(
    'bad-option',
    `--${flag}: ${sentence(issue?.message ?? '')}`,
    'See `heckler run --help`.',
  );
}

export function boundOf(config: Config): Bound {
  const { faults, customer, protocols, maxFaults, prune, services, operations, shard } = config;
  const [index = 1, count = 1] = shard?.split('/').map(Number) ?? [];
  return {
    faults: [...new Set([...faults, ...customer.map((behaviour) => `customer-${behaviour}`)])],
    protocols,
    maxFaults,
    prune,
    services,
    operations,
    ...(count > 1 && { shard: { index, count } }),
  };
}

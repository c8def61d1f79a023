import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { HecklerError } from '../../wire/errors';
import { isRecord } from '../model/fingerprint';
import type { Invocation } from '../model/invocation';
import type { Bound } from '../model/plan';
import { sharedFolder } from './folders';
import { type Config, configSchema, type Flags } from './schema';
import { readYaml, sentence } from './yaml';
import { workersFromEnvironment } from './workers';

const SIZE_LIMIT = 1024 * 1024;
export const CONFIG_FILE = 'heckler.yaml';

/** Their entries are text, so `1.10`, `01234` and `True` stay as they were typed. */
const TEXT_KEYS = ['env', 'headers', 'command', 'test', 'suite', 'list', 'run', 'reset', 'silence'];

export const CONFIG_READING = { sizeLimit: SIZE_LIMIT, textUnder: TEXT_KEYS, merge: true };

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

/** The file that an invocation takes its options from, if there is one. */
export const configFileOf = (root: string, { configFile }: Invocation): string | undefined =>
  configFile ? resolve(root, configFile) : findConfigFile(root);

/** The config file's options, overridden by flags, over the defaults. */
export function loadConfig(root: string, invocation: Invocation): Config {
  const file = configFileOf(root, invocation);
  const written = file ? writtenOptions(file) : {};
  const given = { ...written, ...invocation.flags };

  const parsed = configSchema.safeParse(given);
  if (parsed.success) {
    const set = { faults: given.faults !== undefined, settle: given.settle !== undefined };
    const workers = parsed.data.workers ?? workersFromEnvironment();
    return { ...parsed.data, workers, given: set };
  }
  const [issue] = parsed.error.issues;
  const flag = String(issue?.path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new HecklerError(
    'bad-option',
    `--${flag}: ${sentence(issue?.message ?? '')}`,
    'See `heckler run --help`.',
  );
}

/** Without the defaults, so that what the user set can be told from them. */
function writtenOptions(file: string): Flags {
  const yaml = readYaml(file, 'bad-config', CONFIG_READING);
  const options = Object.entries(yaml.as(fileSchema));
  const data = yaml.data as Record<string, unknown>;
  return Object.fromEntries(options.filter(([key]) => (data[key] ?? null) !== null));
}

export function boundOf(config: Config): Bound {
  const { faults, customer, protocols, maxFaults, prune, services, operations, shard } = config;
  const [index = 1, count = 1] = shard?.split('/').map(Number) ?? [];
  return {
    faults: [...new Set([...faults, ...customer.map((behaviour) => `customer-${behaviour}`)])],
    ...(!config.given.faults && { byDefault: true }),
    protocols,
    maxFaults,
    prune,
    seed: config.seed,
    services,
    operations,
    ...(count > 1 && { shard: { index, count } }),
  };
}

// The secrets that are known before any traffic is seen.
import { resolve } from 'node:path';
import { isSecretVariable, REDACTED, Redactor, type SecretSources } from '../../wire/redaction';
import type { Config, UserCommand } from './schema';
import { learnFromFiles } from './secret-files';

const ASSIGNED_VARIABLE = /(?<![\w-])([A-Z][A-Z\d_]*)=["']?([^\s"']+)/g;

const redactors = new WeakMap<Config, Redactor>();

/** Knows the secrets of this process's environment, and no others. */
export function shellRedactor(patterns: string[] = []): Redactor {
  const redactor = new Redactor(patterns);
  redactor.learnVariables(process.env);
  return redactor;
}

/** One for each command, so that what any of its workers learns is kept out of all that it writes. */
export function redactorFor(config: Config): Redactor {
  let redactor = redactors.get(config);
  if (redactor) return redactor;
  redactors.set(config, (redactor = shellRedactor(config.redact)));
  const { test, suite, reset, queue, observations, local = {} } = config;
  const services = Object.values(local);
  for (const { env = {} } of services) redactor.learnVariables(env);
  for (const command of [test, suite, reset, queue, ...services.map((it) => it.command)]) {
    if (command) learnFromCommand(redactor, command);
  }
  for (const observation of Object.values(observations)) redactor.learn(observation);
  return redactor;
}

/** Teaches a command's redactor the project's own files, and the sources of its stack. */
export function learnStackSecrets(root: string, config: Config, stack?: SecretSources): void {
  const redactor = redactorFor(config);
  const services = Object.values(config.local ?? {});
  const variables = [process.env, ...services.map(({ env = {} }) => env)];
  const own = [...config.envFiles, '.', ...services.flatMap(({ cwd }) => cwd ?? [])];
  const pointedAt = variables
    .flatMap((group) => Object.entries(group))
    .filter(([name]) => /_(FILE|PATH)$/.test(name) && isSecretVariable(name.slice(0, -5)))
    .flatMap(([, path]) => (path ? resolve(root, path) : []));

  for (const group of stack?.variables ?? []) redactor.learnVariables(group);
  for (const text of stack?.texts ?? []) learnFromCommand(redactor, text);
  learnFromFiles(redactor, {
    paths: [...own.map((path) => resolve(root, path)), ...(stack?.paths ?? [])],
    secretFiles: [...pointedAt, ...(stack?.secretFiles ?? [])],
  });
}

/** Even a value that is too short to be looked for elsewhere goes, under a secret's name. */
export function withoutSecretVariables(local: Config['local']): Config['local'] {
  const shown = ([name, value]: [string, string]): [string, string] => [
    name,
    isSecretVariable(name) ? REDACTED : value,
  ];
  const services = Object.entries(local ?? {}).map(([name, service]) => {
    const env = service.env && Object.fromEntries(Object.entries(service.env).map(shown));
    return [name, { ...service, env }] as const;
  });
  return local && Object.fromEntries(services);
}

function learnFromCommand(redactor: Redactor, command: UserCommand): void {
  const line = [command].flat().join(' ');
  redactor.learn(command);
  redactor.learn(line);
  for (const [, name = '', value] of line.matchAll(ASSIGNED_VARIABLE)) {
    redactor.learnVariables({ [name]: value });
  }
}

// Reads the files in which a project is likely to keep secrets. Source code is not read.
import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { isSecretVariable, type Redactor, type SecretSources } from '../../wire/redaction';

const LARGEST = 64 * 1024;
const ENV_FILE = /^\.env(?!\.(example|sample|template|dist)$)|\.env$/;
const SETTINGS_FILE =
  /\.(ini|conf|cnf|cfg|properties)$|^\.(npmrc|netrc)$|(secret|credential|config|settings|application)[\w.-]*(?<!tsconfig)\.(json|ya?ml|toml|xml)$/i;
const SECRETS_FOLDER = /^\.?(secrets?|credentials)$/;
const SETTINGS_FOLDER = /^(config|conf|settings|env)$/;
const BARE_EXTENSION = /^(|\.txt|\.key|\.secret|\.token)$/;

export function learnFromFiles(
  redactor: Redactor,
  { paths, secretFiles }: Pick<SecretSources, 'paths' | 'secretFiles'>,
): void {
  const files = [...new Set(paths)].flatMap((path) =>
    statsOf(path)?.isDirectory() ? likelyFilesIn(path) : path,
  );
  for (const file of new Set([...files, ...secretFiles])) {
    const text = textOf(file);
    const isOneValue = /^\S+$/.test(text.trim()) && !/^[{[]/.test(text);
    if (isOneValue && (secretFiles.includes(file) || isNamedAsSecret(file))) {
      redactor.addSecrets([text]);
    }
    redactor.learnVariables(parseEnv(text));
    redactor.learn(text);
  }
}

function likelyFilesIn(folder: string, depth = 0): string[] {
  const readsAll = depth > 0 && SECRETS_FOLDER.test(basename(folder));
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (depth === 0 && (SECRETS_FOLDER.test(name) || SETTINGS_FOLDER.test(name))) {
      return statsOf(path)?.isDirectory() ? likelyFilesIn(path, 1) : path;
    }
    const isSettings = SETTINGS_FILE.test(depth > 0 ? `${basename(folder)}.${name}` : name);
    return readsAll || isSettings || ENV_FILE.test(name) || isNamedAsSecret(path) ? path : [];
  });
}

/** `stripe.key`, `db_password.txt`, or anything in `secrets/`. */
function isNamedAsSecret(file: string): boolean {
  if (!BARE_EXTENSION.test(extname(file))) return false;
  const name = basename(file, '.txt').replace(/\W/g, '_');
  return isSecretVariable(name) || SECRETS_FOLDER.test(basename(dirname(file)));
}

/** Empty for what is absent, unreadable, large or binary. */
function textOf(file: string): string {
  const stats = statsOf(file);
  const isSmall = stats?.isFile() && stats.size <= LARGEST;
  const text = isSmall ? orElse(() => readFileSync(file, 'utf8'), '') : '';
  return text.includes('\0') ? '' : text;
}

const statsOf = (path: string): Stats | undefined => orElse(() => statSync(path), undefined);
const namesIn = (folder: string): string[] => orElse(() => readdirSync(folder), []);

/** A file may belong to a container's user. */
function orElse<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

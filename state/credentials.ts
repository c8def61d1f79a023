// Finds logins where an ordinary stack has them. They are never written anywhere.
import type { Environment } from '../wire/store-site';

export interface Credentials {
  user?: string;
  password?: string;
  database?: string;
}

export interface CredentialSources {
  /** The store's own variables, with each NAME_FILE read into NAME. */
  env: Environment;
  command: string[];
  clientEnvs: Environment[];
}

/** The logins in the clients' URLs whose scheme matches, with or without a driver's suffix. */
export function inUrls({ clientEnvs }: CredentialSources, scheme: RegExp): Credentials[] {
  return clientEnvs
    .flatMap((env) => Object.values(env))
    .flatMap((value = '') => {
      const url = /^(?:jdbc:)?([a-z]+)[\w+]*:\/\/(?:([^:/]*)(?::(.*))?@)?[^/?]*\/?([^?]*)\??(.*)$/;
      const [, name = '', user, password, path, query] = url.exec(value) ?? [];
      if (!scheme.test(name)) return [];
      const options = new URLSearchParams(query);
      return {
        user: unescaped(user) ?? options.get('user') ?? undefined,
        password: unescaped(password) ?? options.get('password') ?? undefined,
        database: options.get('authSource') ?? unescaped(path),
      };
    });
}

/** The logins in the clients' variables such as DB_USER and DB_PASSWORD, by their prefix. */
export function inVariables({ clientEnvs }: CredentialSources, prefix: RegExp): Credentials[] {
  return clientEnvs.flatMap((env) =>
    Object.entries(env).flatMap(([name, password]) => {
      const start = /^(.*?)(PASSWORD|PASS|PWD)$/.exec(name)?.[1];
      if (!start || !prefix.test(start)) return [];
      return {
        user: env[`${start}USER`] ?? env[`${start}USERNAME`],
        password,
        database: env[`${start}DATABASE`] ?? env[`${start}DB`] ?? env[`${start}NAME`],
      };
    }),
  );
}

function unescaped(text: string | undefined): string | undefined {
  if (!text) return undefined;
  try {
    return decodeURIComponent(text);
  } catch {
    // Many clients take a bare % in a password as it is.
    return text;
  }
}

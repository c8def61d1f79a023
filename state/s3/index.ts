import { resolve } from 'node:path';
import type { Environment, StoreSite } from '../../wire/store-site';
import { withSecretFiles } from '../connection';
import type { Credentials } from '../credentials';
import { type Listing, listAll, ObjectStore } from './object-store';

/** These keep the objects themselves. Any other program may pass its calls on to somebody's account. */
const SERVER_PROGRAM = /^(minio|weed|garage|rustfs|localstack.*)$/;
const SUGGESTS_S3 = /(^|[^a-z\d])(s3|s3rver|s3mock|minio|aws_endpoint)([^a-z\d]|$)/i;
const MOST_LOGINS = 10;

/** Null if the port does not speak S3. It throws if it does, and cannot be read. */
export async function findObjectStore(
  site: StoreSite,
): Promise<{ store: ObjectStore; dataPaths: string[] | null } | null> {
  if (!isLikely(site)) return null;
  const { S3Client } = await import('./client');
  const anonymous = new S3Client(site.address);
  if (
    !(await anonymous
      .speaksS3()
      .catch(() => false)
      .finally(() => anonymous.close()))
  )
    return null;

  const env = await withSecretFiles(site);
  const errors: unknown[] = [];
  for (const login of loginsIn(env, site.clientEnvs)) {
    const client = new S3Client(
      site.address,
      login,
      env.MINIO_SITE_REGION ?? env.MINIO_REGION ?? env.MINIO_REGION_NAME,
    );
    if (await client.buckets().catch((error) => void errors.push(error))) {
      const dataPaths = dataPathsOf(site);
      const whyShared = await whySharedAt(site, dataPaths, await listAll(client));
      return { store: new ObjectStore(site.service, whyShared, client), dataPaths };
    }
    client.close();
  }
  throw errors[0];
}

/** Names only choose whom to ask, so that the app itself is sent nothing. The answer decides. */
function isLikely({ service, programs, command, clientEnvs }: StoreSite): boolean {
  const leadsHere = ([name, value = '']: [string, string?]): boolean =>
    SUGGESTS_S3.test(name) && value.replace(/^http:\/\//, '').split(/[:/]/)[0] === service;
  return (
    programs.some((program) => SERVER_PROGRAM.test(program)) ||
    [service, ...command].some((word) => SUGGESTS_S3.test(word)) ||
    clientEnvs.some((env) => Object.entries(env).some(leadsHere))
  );
}

/** The server's own, then its clients', then MinIO's default, and at last none. */
function loginsIn(env: Environment, clientEnvs: Environment[]): Credentials[] {
  const inVariables = (variables: Environment): Credentials[] =>
    Object.entries(variables).flatMap(([name, user]) => {
      const start = /^(.*?)(ACCESS_KEY(_ID)?|_KEY)$/.exec(name)?.[1]?.replace(/_?$/, '_');
      const secrets = ['SECRET_ACCESS_KEY', 'SECRET_KEY', 'SECRET', 'ACCESS_SECRET'];
      const password = secrets.map((end) => variables[`${start}${end}`]).find(Boolean);
      return user && password && user !== password ? { user, password } : [];
    });
  const root = { user: env.MINIO_ROOT_USER, password: env.MINIO_ROOT_PASSWORD };
  const found = [...(root.user ? [root] : []), ...[env, ...clientEnvs].flatMap(inVariables)];
  const distinct = new Map(found.map((login) => [JSON.stringify(login), login]));
  return [
    ...[...distinct.values()].slice(0, MOST_LOGINS),
    { user: 'minioadmin', password: 'minioadmin' },
    {},
  ];
}

/** MinIO takes its folders after `server`. Each of its flags but these has a value. */
function dataPathsOf({ command, env, cwd }: StoreSite): string[] | null {
  const line = /\bserver\s+([^;&|]*)/.exec(command.join(' '))?.[1] ?? env.MINIO_VOLUMES ?? '';
  const words = line.replace(/--(quiet|json|anonymous)\b|--?[\w-]+[= ]\S+/g, '').split(/\s+/);
  const paths = words.filter(Boolean).map((word) => resolve(cwd ?? '/', word));
  return paths.length > 0 && !/[${]/.test(paths.join()) ? paths : null;
}

/** A store that starts empty holds nothing of anybody's, wherever it keeps its objects. */
async function whySharedAt(
  site: StoreSite,
  dataPaths: string[] | null,
  { objects }: Listing,
): Promise<string | null> {
  if (objects.size === 0) return null;
  const runsServer =
    site.programs.some((program) => SERVER_PROGRAM.test(program)) &&
    !site.command.includes('gateway');
  return runsServer ? site.whyShared(dataPaths) : 'it may only lead to objects elsewhere';
}

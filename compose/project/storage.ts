import { readdirSync, statSync, type Stats } from 'node:fs';
import { basename, relative } from 'node:path';
import { HecklerError } from '../../wire/errors';
import type { Model, Mount, ComposeService } from './model';

/** A place on the host that holds a datastore's files, and that the private stack must not touch. */
export interface DataCopy {
  /** Names the private volume or file. */
  name: string;
  source: string;
  kind: 'folder' | 'file' | 'absent';
}

const DATASTORE_IMAGE =
  /postgres|postgis|pgvector|timescale|cockroach|mysql|mariadb|percona|mssql|mongo|redis|valkey|keydb|dragonfly|cassandra|scylla|couch|elasticsearch|opensearch|meilisearch|clickhouse|influx|neo4j|etcd|minio|rabbitmq|kafka|redpanda|zookeeper|nats|qdrant|dynamodb/;
/** The makers' own images: `postgres`, `cp-kafka`, `redis-stack-server`, `mssql/server`. */
const SERVER_IMAGE = new RegExp(
  `(^|/)(cp-)?(${DATASTORE_IMAGE.source})(ql|db|base)?([-/](server|stack|community|enterprise|local|ha|oss|cluster))*([:@][^/]*)?$`,
);
const NAMED_FOR_DATA = /data|storage|^\/var\/lib\/|db\/?$/;
const DATA_FOLDER =
  /^\/(bitnami|data\/db|var\/opt\/mssql|var\/lib\/(postgresql|mysql|mongodb|redis|rabbitmq|cassandra|clickhouse|kafka))(\/|$)/;
export const SETTINGS_FOLDER = /^\/(usr\/local\/)?etc\/|^\/docker-entrypoint/;
const DATA_FILE =
  /^(PG_VERSION|ibdata1|WiredTiger|appendonlydir)$|^(?!Thumbs\.db).*\.(db|sqlite3?|duckdb|rdb|aof)$/;

/** A guess, for before anything runs. In a running stack, stores are found by what they speak. */
export function isDatastore(service: ComposeService): boolean {
  return SERVER_IMAGE.test(service.image ?? '');
}

/** `acme/redis-tuned` keeps data in /data, while `acme/kafka-consumer` keeps code in /app. */
function isPlaceForData(service: ComposeService, target: string): boolean {
  if (DATA_FOLDER.test(target)) return true;
  if (SETTINGS_FOLDER.test(target)) return false;
  const mayBeDatastore = DATASTORE_IMAGE.test(service.image ?? '');
  return isDatastore(service) || (mayBeDatastore && NAMED_FOR_DATA.test(target));
}

/** The host's path behind a bind mount, or behind a volume that is one in disguise. */
export function hostPath(model: Model, { type, source = '' }: Mount): string | undefined {
  if (type === 'bind') return source;
  const options = model.volumes[source]?.driver_opts;
  return options?.o?.includes('bind') ? options.device : undefined;
}

function writableBinds(
  model: Model,
  service: ComposeService,
): { source: string; target: string }[] {
  return (service.volumes ?? []).flatMap((mount) => {
    const source = hostPath(model, mount);
    return source && !mount.read_only ? [{ source, target: mount.target }] : [];
  });
}

/** What services mount from the host, apart from a datastore's files, which change by themselves. */
export function mountedPaths(model: Model, copies: DataCopy[]): string[] {
  const mounts = Object.values(model.services).flatMap(({ volumes = [] }) => volumes);
  const files = Object.values({ ...model.configs, ...model.secrets }).map(({ file }) => file);
  return [...mounts.map((mount) => hostPath(model, mount)), ...files]
    .filter((path) => path !== undefined)
    .filter((path) => !copies.some(({ source }) => source === path));
}

/** Looks at the disk to decide which bind mounts are replaced by private copies. */
export function findDataCopies(model: Model): DataCopy[] {
  const kinds = new Map<string, DataCopy['kind']>();
  for (const service of Object.values(model.services)) {
    for (const { source, target } of writableBinds(model, service)) {
      const { kind, names } = look(source);
      const byPlace = isPlaceForData(service, target);
      if (kind && ((byPlace && kind !== 'file') || names.some((name) => DATA_FILE.test(name)))) {
        kinds.set(source, kind);
      }
    }
  }
  return [...kinds].map(([source, kind], index) => ({
    name: `heckler-data-${index + 1}`,
    source,
    kind,
  }));
}

function look(path: string): { kind?: DataCopy['kind']; names: string[] } {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { kind: 'absent', names: [] };
    if (stats.isDirectory()) return { kind: 'folder', names: readdirSync(path) };
    return { kind: stats.isFile() ? 'file' : undefined, names: [basename(path)] };
  } catch {
    // A datastore's folder often belongs to its own user. The engine can still read it.
    return { kind: 'folder', names: [] };
  }
}

/** Tells the user what the private stack shares with theirs, and what it copied. */
export function storageWarnings(
  model: Model,
  services: string[],
  copies: DataCopy[],
  root: string,
): string[] {
  return Object.entries(model.services)
    .filter(([name]) => services.includes(name))
    .flatMap(([name, service]) =>
      writableBinds(model, service).map(({ source }) => {
        const path = relative(root, source).startsWith('..')
          ? source
          : `./${relative(root, source)}`;
        return copies.some((copy) => copy.source === source)
          ? `${name} works on a private copy of ${path}, because that holds a datastore's files.`
          : `${name} can write to ${path}, which your own stack shares. Mount it with :ro if it only reads.`;
      }),
    );
}

/** Refuses storage that lives outside the project, and so cannot be made private. */
export function refuseExternalVolumes(model: Model, services: string[]): void {
  const found = services.flatMap((name) => {
    const { volumes = [], volumes_from: borrowed = [] } = model.services[name] ?? {};
    const shared = volumes
      .filter((mount) => mount.type === 'volume' && !hostPath(model, mount))
      .flatMap(({ source = '' }) => model.volumes[source] ?? [])
      .filter(({ external, driver_opts: how }) => external || (how?.device && how.type !== 'tmpfs'))
      .map((volume) => `the external volume ${volume.name}`);
    const foreign = borrowed
      .filter((from) => from.startsWith('container:'))
      .map((from) => `the volumes of ${from}`);
    return [...shared, ...foreign].map((what) => `${name} mounts ${what}`);
  });
  if (found.length === 0) return;
  throw new HecklerError(
    'external-volume',
    `${found.join('; ')}. The test would run many times, with faults, on that data.`,
    'Pass --allow-external-volumes if it may, or give the service an ordinary volume.',
  );
}

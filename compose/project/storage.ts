import { HecklerError } from '../../wire/errors';
import type { Model, Mount, ComposeService } from './model';

const DATASTORE_IMAGE =
  /postgres|postgis|pgvector|timescale|cockroach|mysql|mariadb|percona|mssql|mongo|redis|valkey|keydb|dragonfly|cassandra|scylla|couch|elasticsearch|opensearch|meilisearch|typesense|solr|weaviate|clickhouse|influx|neo4j|etcd|minio|rabbitmq|kafka|redpanda|zookeeper|nats|qdrant|dynamodb/;
/** The makers' own images: `postgres`, `cp-kafka`, `redis-stack-server`, `mssql/server`. */
const SERVER_IMAGE = new RegExp(
  `(^|/)(cp-)?(${DATASTORE_IMAGE.source})(ql|db|base)?([-/](server|stack|community|enterprise|local|ha|oss|cluster))*([:@][^/]*)?$`,
);
const NAMED_FOR_DATA = /data|storage|^\/var\/lib\/|db\/?$/;
const DATA_FOLDER =
  /^\/(bitnami|data\/db|var\/opt\/mssql|var\/lib\/(postgresql|mysql|mongodb|redis|rabbitmq|cassandra|clickhouse|kafka))(\/|$)/;
export const SETTINGS_FOLDER = /^\/(usr\/local\/)?etc\/|^\/docker-entrypoint/;

/** A guess, for before anything runs. In a running stack, stores are found by what they speak. */
export function isDatastore(service: ComposeService): boolean {
  return SERVER_IMAGE.test(service.image ?? '');
}

/** `acme/redis-tuned` keeps data in /data, while `acme/kafka-consumer` keeps code in /app. */
export function isPlaceForData(service: ComposeService, target: string): boolean {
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

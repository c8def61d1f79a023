// A search engine, or any other store behind HTTP, keeps what one execution sent it for the next.
import type { CallRecord } from '../../../wire/call';
import type { Untried } from '../../model/project-question';

const KNOWN_STORE =
  /\b(elasticsearch|opensearch|meilisearch|typesense|solr|manticore|clickhouse|couch(db|base)|influx(d|db)|qdrant|weaviate|milvus|neo4j|arango(d|db)|surreal(db)?|dynamodb|etcd|azurite|gcs-server|minio)\b/i;

/** A reply that grows by less may only hold a longer number. */
const LEAST_GROWTH = 16;

/** Finds the services that keep data which is neither read nor put back. */
export class UnreadStores {
  private readonly known = new Set<string>();
  /** The size of the first reply to each kind of call, in the latest executions with no fault. */
  private readonly replySizes = new Map<string, number[]>();

  /** `words` say what the service runs: its image and its programs. */
  noteService(service: string, words: string[]): void {
    if (words.some((word) => KNOWN_STORE.test(word))) this.known.add(service);
  }

  /** Those that an execution wrote to, apart from the `fresh` ones. */
  writtenIn(records: CallRecord[], fresh: string[]): Untried[] {
    const calls = records.filter(
      ({ parentKey, outside, protocol, to, reply }) =>
        parentKey !== null &&
        !outside &&
        ['http', 'grpc'].includes(protocol) &&
        !fresh.includes(to) &&
        reply?.class === 'success',
    );
    if (!records.some(({ fault }) => fault)) this.noteGrowth(calls);
    const written = calls.filter(({ write, to }) => write && this.known.has(to));
    return [...new Set(written.map(({ to }) => to))].map((name) => ({
      type: 'unread-state',
      name,
      text: `${name} keeps data that Heckler can neither read nor put back, so each execution finds what earlier ones left there.`,
      remedy: `Pass --recreate ${name}, or empty it in a --reset command.`,
    }));
  }

  /** A service whose answer grows by the same step in each execution remembers them all. */
  private noteGrowth(calls: CallRecord[]): void {
    const firsts = new Map(
      calls.toReversed().map((call) => [`${call.to} ${call.operation}`, call]),
    );
    for (const [kind, { to, reply }] of firsts) {
      const sizes = [...(this.replySizes.get(kind) ?? []), reply?.size ?? 0].slice(-3);
      this.replySizes.set(kind, sizes);
      const [first = 0, second = 0, third = 0] = sizes;
      const steps = [second - first, third - second];
      if (Math.min(...steps) >= Math.max(LEAST_GROWTH, 0.75 * Math.max(...steps)))
        this.known.add(to);
    }
  }
}

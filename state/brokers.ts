// What Heckler must know of each kind of broker before it empties a queue. Their sidecars do that.
import type { Environment, StoreSite } from '../wire/store-site';

interface BrokerKind {
  /** Matches the name of its server's process. */
  program: RegExp;
  /** The folder that its variables tell it to keep its messages in. */
  givenFolder(env: Environment): string | undefined;
  /** Where its images keep them otherwise. */
  imageFolders: string[];
}

const BROKER_KINDS: BrokerKind[] = [
  {
    // RabbitMQ runs in Erlang's machine.
    program: /^beam(\.smp)?$/,
    givenFolder: (env) => env.RABBITMQ_MNESIA_DIR ?? env.RABBITMQ_MNESIA_BASE,
    imageFolders: ['/var/lib/rabbitmq', '/bitnami'],
  },
  {
    program: /^lavinmq$/,
    givenFolder: (env) => env.LAVINMQ_DATADIR,
    imageFolders: ['/var/lib/lavinmq'],
  },
];

/** Why the messages of the broker at this site may be somebody's own. Null for a private copy. */
export async function whyBrokerShared(
  site: StoreSite | undefined,
  isContainer: boolean,
): Promise<string | null> {
  const kind = BROKER_KINDS.find(({ program }) => site?.programs.some((it) => program.test(it)));
  if (!site || !kind) return 'it may only lead to a broker elsewhere';
  const folder = kind.givenFolder(site.env);
  return site.whyShared(folder ? [folder] : isContainer ? kind.imageFolders : null);
}

import { type ProtocolTraits, SINGLE_DELIVERY_RELAY } from './traits';

/** Evidence gives a retryable write's session and number here. A resend has the same. */
export const WRITE_NUMBER_HEADER = 'idempotency-key';

/**
 * `client` blames the command or its data. Drivers send a write again after a `retryable` error,
 * and run a transaction again after that or a `transient` one.
 */
type ErrorKind = 'client' | 'server' | 'retryable' | 'transient';

const CODES: Record<ErrorKind, Record<string, number>> = {
  client: {
    BadValue: 2,
    FailedToParse: 9,
    Unauthorized: 13,
    TypeMismatch: 14,
    NamespaceNotFound: 26,
    ConflictingUpdateOperators: 40,
    NamespaceExists: 48,
    CommandNotFound: 59,
    ImmutableField: 66,
    DocumentValidationFailure: 121,
    DuplicateKey: 11000,
  },
  server: {
    InternalError: 1,
    CursorNotFound: 43,
    MaxTimeMSExpired: 50,
    OperationFailed: 96,
    ExceededMemoryLimit: 146,
    Interrupted: 11601,
    OutOfDiskSpace: 14031,
  },
  retryable: {
    HostUnreachable: 6,
    HostNotFound: 7,
    NetworkTimeout: 89,
    ShutdownInProgress: 91,
    PrimarySteppedDown: 189,
    ExceededTimeLimit: 262,
    SocketException: 9001,
    NotWritablePrimary: 10107,
    InterruptedAtShutdown: 11600,
    InterruptedDueToReplStateChange: 11602,
    NotPrimaryNoSecondaryOk: 13435,
    NotPrimaryOrSecondary: 13436,
  },
  transient: {
    LockTimeout: 24,
    WriteConflict: 112,
    SnapshotUnavailable: 246,
    NoSuchTransaction: 251,
  },
};

/** By name, because the numbers could be taken for other protocols' codes. */
export const MONGODB_ERRORS: Record<string, { code: number; kind: ErrorKind }> = Object.fromEntries(
  (Object.keys(CODES) as ErrorKind[]).flatMap((kind) =>
    Object.entries(CODES[kind]).map(([name, code]) => [name, { code, kind }]),
  ),
);

const WRITES_COLLECTION =
  /^(?:insert|update|delete|findAndModify|bulkWrite|drop|aggregate .*into) (.*)$/i;
/** Update operators that leave the same value however often they are applied. */
const REPEATABLE_OPERATOR = /^\$(set|unset|setOnInsert|addToSet|pull|pullAll|min|max|currentDate)$/;

/** One of an `update`'s or `delete`'s statements. */
interface Change {
  q?: { _id?: unknown };
  u?: { $set?: object };
  multi?: boolean;
  upsert?: boolean;
  limit?: number;
}

export const mongodb: ProtocolTraits<'mongodb'> = {
  name: 'mongodb',
  relay: SINGLE_DELIVERY_RELAY,
  errorCodes: {
    pattern: new RegExp(`^(${Object.keys(MONGODB_ERRORS).join('|')})$`),
    example: "a MongoDB error's name (WriteConflict)",
  },
  statements: {
    tablesWritten: (operation) => WRITES_COLLECTION.exec(operation)?.[1]?.split(', ') ?? [],
    fieldsUpdated: ({ request }) => changesIn(request.body)?.flatMap(fieldsSet) ?? [],
    shorten: (operation) => operation,
    isRepeatable: ({ request }) => changesIn(request.body)?.every(isRepeatable) ?? false,
  },
  idempotence: { byKey: true },
  refusalIsProof: true,
};

/** Undefined for other commands, and where evidence does not hold them all. */
function changesIn(body: string): Change[] | undefined {
  if (body.includes('"…"')) return undefined;
  try {
    const { updates, deletes, findAndModify, query, update, upsert } = JSON.parse(body);
    const changes = findAndModify ? [{ q: query, u: update, upsert }] : (updates ?? deletes);
    return Array.isArray(changes) ? changes.map((change) => change ?? {}) : undefined;
  } catch {
    return undefined;
  }
}

function fieldsSet({ u }: Change): string[] {
  return Object.keys(u?.$set ?? {}).map((path) => path.replace(/^.*\./, ''));
}

function isRepeatable({ q, u, multi, upsert, limit }: Change): boolean {
  // Otherwise the second time may choose another document, as taking the next job does.
  const sameDocuments = multi || upsert || limit === 0 || /string|number/.test(typeof q?._id);
  const operators = Object.keys(u ?? {}).filter((name) => name.startsWith('$'));
  const isPipeline = Array.isArray(u);
  return sameDocuments && !isPipeline && operators.every((name) => REPEATABLE_OPERATOR.test(name));
}

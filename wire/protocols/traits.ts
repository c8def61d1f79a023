/** What the caller can be given in place of the plain reply. See `Answer`. */
type AnswerType = 'reply' | 'error' | 'cut' | 'silence' | 'half' | 'stalled' | 'garbled' | 'late';

/** Where the ids are in an operation such as `GET /orders/17`. Its first word is a verb. */
export interface OperationSyntax {
  /** Splits it into words. It has one group, so that the separators are kept. */
  separator: RegExp;
  /** What a template has in place of an id. */
  placeholder: string;
  /** Every word that counts as a placeholder, for templates that the user wrote. */
  placeholders: RegExp;
  /** The source of a RegExp for one id. */
  wildcard: string;
  /** An API's own name for the call, at the end. What selects the operation without it selects it. */
  apiName?: RegExp;
}

/** For calls whose operation says too little, as `MAIL` does: the content that always names them. */
export interface ContentIdentity {
  /** Fields of `contentOf`. The ids and times within their values are replaced. */
  fields: readonly string[];
  label(operation: string, content: Record<string, string>): string;
  /** What a sentence calls its effect. */
  noun?(content: Record<string, string>): string;
}

export interface StatementCall {
  operation: string;
  request: { body: string };
}

/** For a database: what the text of a statement or command says. */
export interface StatementTraits {
  /** The tables or collections that it names as written, without their schema. None for a COMMIT. */
  tablesWritten(operation: string): string[];
  /** The columns or fields that it sets in records that are there already. */
  fieldsUpdated(call: StatementCall): string[];
  /** For people. An ORM's statement loses its list of columns. */
  shorten(operation: string): string;
  /** What stays the same when its table gains a column. Absent where it names none. */
  withoutColumns?(operation: string): string;
  /** Whether running this write twice leaves what running it once does. An increment does not. */
  isRepeatable(call: StatementCall): boolean;
}

/** A statement that may take jobs from a table. Its names are in lower case. */
export interface TableClaim {
  table: string;
  schema?: string;
  /** `skips` rows that others have locked, `takes` them by a lock or a write, or only `reads`. */
  manner: 'skips' | 'takes' | 'reads';
  /** Those that it may compare with the present time. */
  dueColumns: string[];
}

/** All that code outside a protocol's relay may know about it. */
export interface ProtocolTraits<Name extends string = string> {
  name: Name;
  /** No parser follows it, so it has calls only where the user opted in, whatever `protocols` says. */
  unread?: boolean;
  /** A customer's request may arrive in it. */
  servesCustomers?: boolean;
  /** Its clients often set a timeout for one call, so that one call says little of the next. */
  timeoutsByCall?: boolean;
  /** The operations that leave nothing, inside a transaction, once their connection is cut. */
  undoneByCut?: RegExp;
  /** What its relay can do to a call. Every fault that asks for no more applies to it. */
  relay: { mostDeliveries: 0 | 1 | 2; answers: readonly AnswerType[] };
  /** Of a store, which hands out work in its replies and pushes: the faults that apply to those. */
  deliveryFaults?: { job: readonly string[]; notification: readonly string[] };
  /** What this operation asks of a table, if a worker could ask for jobs so. */
  claimIn?(operation: string): TableClaim | undefined;
  /** The operations in which a broker hands a message to its consumer. */
  deliveries?: RegExp;
  /** What may follow the colon in `error:CODE`. */
  errorCodes?: { pattern: RegExp; example: string };
  /** Codes that only some operations have. Wherever `error` is tried on those, so is the code. */
  furtherErrors?: Record<string, RegExp>;
  /** The result of a call that is recorded while it still waits for its reply. */
  waitingResult?: string;
  /** Operations on which the relay can do less than on others. */
  limitedOn?: { operations: RegExp; relay: ProtocolTraits['relay'] };
  /** Absent where operations arrive with no ids in them. */
  operations?: OperationSyntax;
  /** Absent where the healthy runs teach which content tells calls apart. */
  identity?: ContentIdentity;
  statements?: StatementTraits;
  /** How a dependency could recognise a repeated write: by its operation, or by a key in it. */
  idempotence: {
    operations?: RegExp;
    byKey: boolean;
    /** The key may be a field of the request. To a store or a broker, such a field is only data. */
    keyInContent?: boolean;
    /** Operations that leave the same state when they are sent again just as they were. */
    overwrites?: RegExp;
    /** Of those, whether the reply to a retry may differ for the first try's having been done. */
    seesFirstTry?(call: StatementCall): boolean;
  };
  /** How long a refusal asks its caller to wait. */
  retryAfterMs?(reply: { headers: [string, string][] }): number | undefined;
  /** An error from the dependency itself proves that nothing was done. A 503 does not. */
  refusalIsProof: boolean;
}

/** A relay that passes a request on at most once, and does not rewrite a reply's content. */
export const SINGLE_DELIVERY_RELAY: ProtocolTraits['relay'] = {
  mostDeliveries: 1,
  answers: ['reply', 'error', 'cut', 'silence', 'half', 'late'],
};

/** A relay that can also send a request again, and stall or alter the body of a reply. */
export const REPEATING_RELAY: ProtocolTraits['relay'] = {
  mostDeliveries: 2,
  answers: [...SINGLE_DELIVERY_RELAY.answers, 'stalled', 'garbled'],
};

/** A job can be handed out twice. A notification comes at most once, but its connection can be cut. */
export const STORE_DELIVERY_FAULTS = { job: ['duplicate'], notification: ['reset'] };

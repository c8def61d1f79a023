import type { Document } from 'bson';
import { WRITE_NUMBER_HEADER } from '../../../wire/protocols/mongodb';
import type { CallHead, Capture } from '../../recording/tap';
import { bson } from '../libraries';
import { decode, documentsIn, firstName, type Sections } from './messages';
import { MOST_ITEMS, captureDocument } from './show';

const wordsOf = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Handshakes, heartbeats, logins, and what drivers and shells send of their own accord. */
const HOUSEKEEPING = wordsOf(
  `hello isMaster ismaster ping buildInfo buildinfo saslStart saslContinue authenticate getnonce
  logout startSession refreshSessions endSessions killCursors getParameter getCmdLineOpts getLog
  connectionStatus whatsmyuri atlasVersion serverStatus replSetGetStatus getFreeMonitoringStatus`,
);

/** Any other command may write. So may an aggregation, by its last stage. */
const READS = wordsOf(
  `find getMore aggregate count distinct explain listCollections listIndexes listDatabases dbStats
  collStats dataSize dbHash usersInfo rolesInfo currentOp abortTransaction`,
);

/** Fields that tell how a command travels, not what it asks. */
const PLUMBING = wordsOf(
  `lsid txnNumber autocommit startTransaction recoveryToken $clusterTime $readPreference readConcern
  writeConcern maxTimeMS apiVersion apiStrict apiDeprecationErrors getMore`,
);

/** A command that a client has sent. It is decoded at most once, and only when that is needed. */
export class MongoCommand {
  readonly name: string;
  private decoded?: Document;

  constructor(private readonly sections: Sections) {
    this.name = firstName(sections.body);
  }

  get fields(): Document {
    if (this.decoded) return this.decoded;
    const { body, sequences } = this.sections;
    const lists = [...sequences].map(([name, list]) => [name, documentsIn(list, MOST_ITEMS + 1)]);
    return (this.decoded = { ...decode(body), ...Object.fromEntries(lists) });
  }

  get isHousekeeping(): boolean {
    return HOUSEKEEPING.has(this.name);
  }

  get inTransaction(): boolean {
    return this.fields.autocommit === false;
  }

  get endsTransaction(): boolean {
    return this.name === 'commitTransaction' || this.name === 'abortTransaction';
  }

  get session(): string | undefined {
    const id: unknown = this.fields.lsid?.id;
    return id instanceof bson().Binary ? id.toString('hex') : undefined;
  }

  /** The server carries out a command with a session and a number once, however often it is sent. */
  get isRetryable(): boolean {
    const numbered = this.fields.txnNumber !== undefined;
    return numbered && (!this.inTransaction || this.endsTransaction);
  }

  get writes(): boolean {
    return !READS.has(this.name) || this.output !== undefined;
  }

  /** It opens a cursor that waits for new documents: a change stream, or a tailable cursor. */
  get tails(): boolean {
    if (this.name === 'find')
      return this.sections.body.includes('tailable') && !!this.fields.tailable;
    return this.name === 'aggregate' && this.fields.pipeline?.[0]?.$changeStream !== undefined;
  }

  head(write: boolean): CallHead {
    const { name, collections, output, endsTransaction } = this;
    const words = [name, collections.join(', '), output && `into ${output}`];
    const operation = words.filter(Boolean).join(' ');
    const transaction = this.inTransaction ? `${this.session} ${this.fields.txnNumber}` : undefined;
    return { protocol: 'mongodb', operation, write, transaction, endsTransaction };
  }

  capture(size: number): Capture {
    const asked = Object.entries(this.fields).filter(([name]) => !PLUMBING.has(name));
    const capture = captureDocument(Object.fromEntries(asked), size);
    if (!this.isRetryable) return capture;
    // In a header, because it differs from run to run and so must not tell calls apart.
    const number = `${this.session}:${this.fields.txnNumber}`;
    return { ...capture, headers: [[WRITE_NUMBER_HEADER, number]] };
  }

  /** The command that aborts this one's transaction. */
  abort(): Document {
    const { lsid, txnNumber, apiVersion, apiStrict, apiDeprecationErrors } = this.fields;
    const api = { apiVersion, apiStrict, apiDeprecationErrors };
    return { abortTransaction: 1, lsid, txnNumber, autocommit: false, ...api, $db: 'admin' };
  }

  private get collections(): string[] {
    const { name, fields } = this;
    if (name === 'bulkWrite' && Array.isArray(fields.nsInfo)) {
      return fields.nsInfo.map((info) => String(info?.ns).replace(/^[^.]*\./, ''));
    }
    const collection: unknown = name === 'getMore' ? fields.collection : fields[name];
    return typeof collection === 'string' ? [collection] : [];
  }

  /** The collection that an aggregation writes. */
  private get output(): string | undefined {
    const { pipeline } = this.fields;
    const last = this.name === 'aggregate' && Array.isArray(pipeline) ? pipeline.at(-1) : undefined;
    const target = last?.$out ?? last?.$merge?.into ?? last?.$merge;
    return target === undefined ? undefined : String(target?.coll ?? target);
  }
}

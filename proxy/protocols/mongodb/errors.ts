import { MONGODB_ERRORS } from '../../../wire/protocols/mongodb';
import type { InjectedError } from '../ordered/exchange';
import { wordsFor } from '../server-words';
import type { MongoCommand } from './command';
import { encodeMessage } from './messages';
import { captureFailure } from './reply';

/** Drivers neither retry this one, nor drop their connections for it. */
const DEFAULT_ERROR = 'InternalError';

/** An injected error, as a real server would give it to this command. */
export class CommandRefusal {
  constructor(
    private readonly command: MongoCommand,
    /** The server has carried the command out. */
    private readonly delivered: boolean,
    private readonly name = DEFAULT_ERROR,
  ) {}

  /** Any error ends a transaction, except one that tells the driver to send its commit again. */
  get abortsTransaction(): boolean {
    const { command, delivered } = this;
    if (!command.inTransaction) return false;
    return !command.endsTransaction || !(delivered || this.invitesResend);
  }

  refusal(requestId: number): Omit<InjectedError, 'closes'> {
    const errmsg = wordsFor('mongodb', this.name);
    const code = MONGODB_ERRORS[this.name]?.code;
    const errorLabels = this.labels();
    const bytes = encodeMessage(0, requestId, {
      ok: 0,
      errmsg,
      code,
      codeName: this.name,
      errorLabels,
    });
    return { bytes, capture: captureFailure(this.name, errmsg, bytes.length) };
  }

  private get invitesResend(): boolean {
    return this.command.isRetryable && MONGODB_ERRORS[this.name]?.kind === 'retryable';
  }

  /** Drivers decide by these what to retry: see the "Retryable Writes" and "Transactions" specs. */
  private labels(): string[] | undefined {
    if (this.invitesResend) return ['RetryableWriteError'];
    const kind = MONGODB_ERRORS[this.name]?.kind;
    const passes = kind === 'retryable' || kind === 'transient';
    return passes && this.abortsTransaction ? ['TransientTransactionError'] : undefined;
  }
}

import type { Document } from 'bson';
import { MONGODB_ERRORS } from '../../../wire/protocols/mongodb';
import { isSecretName, REDACTED } from '../../../wire/redaction';
import type { ReplyCapture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';
import type { MongoCommand } from './command';
import { decode } from './messages';
import { captureDocument } from './show';

const MOST_DOCUMENTS = 10;

/** Fields that tell of the cluster, not of the command. */
const PLUMBING = /^(ok|\$.*|operationTime|opTime|electionId|recoveryToken|retriedStmtIds?|cursor)$/;

export function captureMongoReply(
  command: MongoCommand,
  reply: Document,
  size: number,
): ReplyCapture {
  if (!Number(reply.ok)) return captureFailure(nameOf(reply), reply.errmsg, size);
  // A write fails with `ok: 1`. If part of a batch was written, it has still had an effect.
  const [failure] = Array.isArray(reply.writeErrors) ? reply.writeErrors : [];
  if (failure && !Number(reply.n)) return captureFailure(nameOf(failure), failure.errmsg, size);

  const told = Object.fromEntries(Object.entries(reply).filter(([name]) => !PLUMBING.test(name)));
  const batch: unknown = reply.cursor?.firstBatch ?? reply.cursor?.nextBatch;
  if (Array.isArray(batch)) {
    const encoded = batch.slice(0, MOST_DOCUMENTS).filter((item) => ArrayBuffer.isView(item));
    told.documents = encoded.map((document) => decode(document as Uint8Array));
  }
  if (command.name === 'distinct' && isSecretName(String(command.fields.key)))
    told.values = REDACTED;
  return { ...captureDocument(told, size), result: 'OK', class: 'success' };
}

export function captureFailure(name: string, message: unknown, size: number): ReplyCapture {
  return {
    ...captureJson({ error: clip(String(message)) }, size),
    result: name,
    class: MONGODB_ERRORS[name]?.kind === 'client' ? 'client-error' : 'server-error',
  };
}

/** An error among a write's results has only its number. */
function nameOf({ code, codeName }: Document): string {
  const known = Object.entries(MONGODB_ERRORS).find(([, error]) => error.code === code)?.[0];
  return known ?? clip(String(codeName ?? code), 64);
}

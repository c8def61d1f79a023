// The JSON that `--json` prints and MCP returns, where it is not simply what a command gave.
import { HecklerError, messageOf } from '../../../wire/errors';
import type { Decided } from '../../app/decisions/decided';
import { shellRedactor } from '../../config/secrets';
import type { RunResult, RunStatus } from '../../model/result/run';

export const versioned = (document: object): object => ({ formatVersion: 1, ...document });

export function questionsDocument(result: RunResult): object {
  const { status, headline, bound, offer, questions, controls, next } = result;
  return { status, headline, bound, offer, questions, controls, next };
}

export function decidedDocument({ decision, others, cautions, result }: Decided): object {
  const { status, offer, questions = [], next = 'heckler run' } = result ?? {};
  return { decision, others, cautions, status, offer, questions, next };
}

export const notedDocument = (file: string): object => ({ file, next: 'heckler summary' });

/** Whatever was thrown, as it may be shown. */
export function shownError(thrown: unknown): NonNullable<RunResult['error']> {
  if (!(thrown instanceof HecklerError)) {
    const next = 'This may be a bug in Heckler. Set HECKLER_DEBUG=1 to see where it happened.';
    return { code: 'unexpected', message: messageOf(thrown), next };
  }
  const { code, message, next, detail } = thrown;
  // It may be a service's log.
  return { code, message, next, detail: detail && shellRedactor().text(detail) };
}

/** It has the lists of a result too, so that a script can read them without looking first. */
export function errorDocument(thrown: unknown, status: RunStatus = 'error'): object {
  return {
    status,
    error: shownError(thrown),
    pending: 0,
    pruned: 0,
    executions: [],
    questions: [],
    notIntercepted: [],
  };
}

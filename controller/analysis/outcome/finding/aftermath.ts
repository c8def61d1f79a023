// A test may go on after a request has failed. What it then gets either follows from that failure, or
// is further harm.
import type { RequestDifference, ValueChange } from '../../../model/difference';
import type { RequestFindings } from '../differences/differ';

/** In HTTP and in gRPC. */
const NOT_LET_IN = ['401', '403', 'UNAUTHENTICATED', 'PERMISSION_DENIED'];

/**
 * Whether the app turned down a request that no fault touched, and that it takes when healthy, with
 * none of the earlier `failures` to account for that.
 */
export function isUnprovoked(request: RequestFindings, failures: RequestFindings[]): boolean {
  const { attempts, usual, reply, sinceLastRead } = request;
  // An app that has broken down has not turned anything down.
  const isRefused =
    reply.got === 'client-error' || /^[23]/.test(reply.status ?? '') || reply.got === 'success';
  const isAside = attempts.some(
    ({ faulted, beforeFault, replies }) => faulted || beforeFault || replies.at(-1)?.early,
  );
  const isTaken = usual.some(({ value }) => value.replies.at(-1)?.got === 'success');
  if (!reply.failed || !isRefused || isAside || !isTaken) return false;
  if (failures.length === 0 || sinceLastRead?.failed) return true;
  // The customer had logged in, and nothing that failed was to log them in anew.
  const isSentBack = !attempts[0].write && attempts.at(-1)?.replies.at(-1)?.leadsBack === true;
  return (
    (isSentBack || NOT_LET_IN.includes(reply.status ?? '')) &&
    attempts[0].hasCredential === true &&
    ![request, ...failures].some(givesCredential)
  );
}

const givesCredential = ({ usual }: RequestFindings): boolean =>
  usual.some(({ value }) => value.replies.some((reply) => reply.givesCredential));

/** Whether a read shows only that a write has not been done, as it should once that has failed. */
export function onlyReveals(
  { status, got, reply, effects, unprovoked }: RequestDifference,
  { attempts, sinceLastRead }: RequestFindings,
  failures: RequestFindings[],
): boolean {
  const followsFailedWrite = failures.some((failure) => failure.attempts[0].write);
  if (!followsFailedWrite || attempts[0].write || unprovoked || effects.length > 0) return false;
  if (sinceLastRead && sinceLastRead.status === undefined) {
    if (sinceLastRead.reply.length === 0 && !sinceLastRead.failed) return true;
    if (sinceLastRead.reply.some(isLack)) return false;
  }
  if (status !== undefined) return got === 'client-error';
  return reply.length > 0 && reply.every(isLack);
}

const isLack = ({ type }: ValueChange): boolean => type === 'missing-item' || type === 'absent';

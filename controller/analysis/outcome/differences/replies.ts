// Sets what the customer got for one request against what they get when all is well.
import type { RequestDifference, ValueChange } from '../../../model/difference';
import type { LateUpdate, SeenReply, SeenRequest } from '../history/history';
import { plainName } from '../history/racing-reads';
import type { Sample, ValueComparison } from '../values/compare';
import { isRefusal } from './refusal';

export interface ReplyFinding extends Pick<
  RequestDifference,
  'got' | 'status' | 'usualStatus' | 'gotFirst' | 'reply'
> {
  /** The customer got an error or nothing, and not the one that the healthy test expects. */
  failed: boolean;
  /** Changes in a read that raced late work. They are not among `reply`. */
  racing: ValueChange[];
}

type Compared = { change: ValueChange; isRacing: boolean }[];

/** `attempts` are the times that the test sent the request: more than one if it tried again. */
export function compareReplies(
  usual: Sample<SeenRequest>[],
  attempts: SeenRequest[],
  values: ValueComparison,
): ReplyFinding {
  const replies = attempts.flatMap((attempt) => attempt.replies);
  const last = replies.at(-1) as SeenReply;
  const usualReplies = usual.flatMap(({ value }) => value.replies);
  const isUsual = (reply: SeenReply): boolean =>
    usualReplies.some((other) => isAlike(other, reply));
  const setback = replies.slice(0, -1).find((reply) => !isUsual(reply));
  const gotFirst = setback && (setback.status ?? setback.got);

  const samples = samplesAt(usual, -1, last);
  const isOfUsualKind = samples.length > 0;
  // An error's text tells of the fault, and no healthy run could teach its shape.
  const isError = !isOfUsualKind && last.got !== 'success';
  const compared = isOfUsualKind
    ? [...contentChanges(samples, last, values), ...earlierReads(usual, replies, values)]
    : isError
      ? []
      : againstAny(usual, last, values);
  const changes = (racing: boolean): ValueChange[] =>
    compared.flatMap(({ change, isRacing }) => (isRacing === racing ? change : []));
  const reply = changes(false);
  // A read that no fault touched has not failed: it shows that something else did. But
  // one that is sent back to a form has been turned away.
  const mayBeRefused = last.leadsBack === true || attempts.some((it) => it.write || it.faulted);
  const lastUsual = usual.flatMap(({ value }) => value.replies.at(-1) ?? []);
  return {
    got: last.got,
    ...(!isOfUsualKind && { status: last.status, usualStatus: lastUsual.at(-1)?.status }),
    gotFirst,
    reply,
    racing: changes(true),
    failed:
      isError || (mayBeRefused && isRefusal(last, lastUsual, reply, attempts[0]?.write === true)),
  };
}

const isAlike = (one: SeenReply, other: SeenReply): boolean =>
  one.got === other.got && one.status === other.status;

/** Each healthy run's reply at this turn, where it is of the same kind as `reply`. */
function samplesAt(
  usual: Sample<SeenRequest>[],
  turn: number,
  reply: SeenReply,
): Sample<SeenReply>[] {
  return usual.flatMap(({ value, period }) => {
    const other = value.replies.at(turn);
    return other && isAlike(other, reply) ? { value: other, period } : [];
  });
}

/** A success with another status is still held to the healthy content. */
function againstAny(
  usual: Sample<SeenRequest>[],
  reply: SeenReply,
  values: ValueComparison,
): Compared {
  if (usual.length === 0) return [];
  const samples = usual.map(({ value, period }) => ({
    value: value.replies.at(-1) as SeenReply,
    period,
  }));
  return contentChanges(samples, reply, values);
}

function contentChanges(
  samples: Sample<SeenReply>[],
  reply: SeenReply,
  values: ValueComparison,
): Compared {
  // What an early read shows must not bind the ids that later replies are held to.
  const comparison = reply.early ? values.apart() : values;
  return ['body', 'restOfBody', 'headers', 'cookies'].flatMap((part) => {
    const parts = samples.map(({ value, period }) => ({ value: value.content?.[part], period }));
    return comparison
      .changes(parts, reply.content?.[part], { path: part, key: '' })
      .map((change) => ({ change, isRacing: reply.early || racedUpdate(change, samples, reply) }));
  });
}

/** Whether this read and the healthy ones only came on different sides of a late update of the field. */
function racedUpdate(change: ValueChange, samples: Sample<SeenReply>[], reply: SeenReply): boolean {
  const field = plainName(/^body\.(?:.*\.)?(.+)$/.exec(change.path)?.[1] ?? '');
  const updatesIn = ({ lateUpdates = [] }: SeenReply): LateUpdate[] =>
    lateUpdates.filter(({ name }) => name === field);
  const [own, usual] = [updatesIn(reply), samples.flatMap(({ value }) => updatesIn(value))];
  // The reply that came first has nothing there yet, or the other has what the update wrote.
  const leads = (first: unknown, second: unknown, { sent }: LateUpdate): boolean =>
    (first ?? null) === null || (second !== '' && sent.includes(String(second)));
  const { type, value } = change;
  if (type !== 'changed' && type !== 'added' && type !== 'absent') return false;
  const isAhead =
    type !== 'absent' &&
    usual.some(({ when }) => when !== 'before') &&
    own.some((update) => update.when !== 'after' && leads(change.usual, value, update));
  // If a healthy reply has a field before late work updates it, that work is not what fills it.
  const isBehind =
    type !== 'added' &&
    !usual.some(({ when }) => when === 'after') &&
    own.some((update) => update.when !== 'before' && leads(value, change.usual, update));
  return isAhead || isBehind;
}

/** A test that always reads a thing equally often is not waiting for it, and each read counts. */
function earlierReads(
  usual: Sample<SeenRequest>[],
  replies: SeenReply[],
  values: ValueComparison,
): Compared {
  const isWaiting = usual.some(({ value }) => value.replies.length !== replies.length);
  if (isWaiting) return [];
  return replies.slice(0, -1).flatMap((reply, turn) => {
    const samples = samplesAt(usual, turn, reply);
    const changes = samples.length > 0 ? contentChanges(samples, reply, values) : [];
    return changes.map(({ change, isRacing }) => ({
      change: { ...change, path: `read ${turn + 1}: ${change.path}` },
      isRacing,
    }));
  });
}

// Every call gets its first fault. A store's client handles a cut, a hold or a deadlock in one place, so on its
// statements those further kinds are tried on a sample, and on the rest only if the sample differs.
import { parseFault } from '../../../wire/faults';
import { DEADLOCKS } from '../../../wire/faults/definition';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Bound, Plan, PrunedPlan } from '../../model/plan';
import { attemptKey, shapeKey } from '../identity/name';
import type { CallTree } from '../identity/path';
import { harmOf, outcomeId } from '../outcome/outcome-id';
import { kindsFor } from './bound';
import { edgeOf, isHold, mayBeSpared, patienceIn } from './patience';
import { planId, standsForOthers } from './plan';

/** The sample holds one call in so many of each request's, and at least one. */
const ONE_IN = 16;
/** And at least so many between one caller and one store, so that a small app is searched whole. */
const FEWEST = 4;
/** A request that sends one statement more often than this is in a loop, of which so many turns are the sample. */
const TURNS = 3;
/** A client that has sent so many cut reads again, and never failed to, does so for all. */
const FEWEST_RESENT = 8;

type Executions = ReadonlyMap<string, Execution>;

/** A call of a healthy run that no other test stands in for. */
export interface FaultPlace {
  test?: string;
  call: Call;
  tree: CallTree;
}

/** One further kind of fault at one place. */
interface Member extends FaultPlace {
  kind: string;
  /** The kinds at this call that it is compared with. The first of them is always tried. */
  earlier: [string, ...string[]];
  entry: Call;
  /** The delivery of the job that makes the call, if one does. A hold is too slow to be sampled by job. */
  job?: Call;
  /** Its statement, if it is one turn of a loop of lasting writes. */
  loop?: string;
}

/** The pending plans that the sample of their class speaks for, each with the plan that it ends like. */
export function sampledOut(
  pending: Plan[],
  places: FaultPlace[],
  executions: Executions,
  bound: Bound,
): PrunedPlan[] {
  const patience = patienceIn(executions);
  // The hold that showed the hang stands for these.
  const wouldHang = ({ call, kind }: Member): boolean => {
    const known = patience.get(edgeOf(call));
    return isHold(kind) && known?.harmedIn !== undefined && mayBeSpared(call, known);
  };
  const members = places.flatMap((place) => membersAt(place, bound)).filter((it) => !wouldHang(it));
  const distinct = members.filter((member) => !isSecondCutOfRead(member));
  const sample = sampleOf(distinct, bound.seed ?? 0);
  const resending = edgesThatResend(distinct, executions);
  const isSpared = (member: Member): boolean =>
    !sample.has(member) && !mayDiffer(member, executions, resending);
  const spared = [...groupBy(distinct, classOf).values()]
    .filter((alike) => !alike.some((member) => disagrees(member, executions)))
    .flatMap((alike) => alike.filter(isSpared));
  const standIns = new Map(
    [...spared, ...members.filter(isSecondCutOfRead)].map((member) => [
      idAt(member, member.kind),
      standInOf(member, executions),
    ]),
  );
  return pending.flatMap((plan): PrunedPlan[] => {
    const standIn = standIns.get(planId(plan));
    return standIn ? [{ id: planId(plan), plan, standIn, reason: 'sampled' }] : [];
  });
}

/** Whether some kinds at this call may be left to a sample. */
export const isSampled = (call: Call, bound: Bound): boolean =>
  furtherKinds(call, kindsFor(call, bound), bound).length > 0;

/** Whether a run shows nothing that a run of another fault at the same call has not. */
export const showsNoMore = (sampled: Execution, known: Execution): boolean =>
  (sampled.test.result === 'passed' && harmOf(sampled.outcome) === undefined) ||
  endsAlike(sampled, known);

const endsAlike = (one: Execution, other: Execution): boolean =>
  one.test.result === other.test.result && gistOf(one) === gistOf(other);

/** An error names its cause, so two faults never fail a request in quite the same words. */
function gistOf({ outcome }: Execution): string {
  const requests = outcome.requests.map((request) =>
    request.got === 'waiting' || (request.got === 'success' && !request.failed)
      ? request
      : { ...request, got: 'nothing' as const, status: undefined, reply: [] },
  );
  return `${harmOf(outcome)} ${outcomeId({ ...outcome, requests })}`;
}

function furtherKinds(call: Call, kinds: string[], bound: Bound, isInLoop = false): string[] {
  const { prune, maxFaults, byDefault } = bound;
  if (!prune || maxFaults !== 1 || call.delivery) return [];
  if (traitsOf(call.protocol).timeoutsByCall) return [];
  const first = kinds.find((kind) => !isHold(kind));
  // A cut that the user has named is tried everywhere, and so is one that may leave a write behind.
  const samplesCuts = byDefault && !call.outside && (!call.write || call.uncommitted || isInLoop);
  const isFurther = (kind: string): boolean =>
    isHold(kind) || (!!samplesCuts && (isCut(kind) || isDeadlock(kind, call)));
  return first === undefined ? [] : kinds.filter((kind) => kind !== first && isFurther(kind));
}

export const isDeadlock = (kind: string, { protocol }: Call): boolean =>
  kind === `error:${DEADLOCKS[protocol]}`;

function isCut(kind: string): boolean {
  const { answer, kills } = parseFault(kind).interference;
  return answer.type === 'cut' && !kills;
}

function membersAt(place: FaultPlace, bound: Bound): Member[] {
  const { call, tree } = place;
  const kinds = kindsFor(call, bound);
  const first = kinds.find((kind) => !isHold(kind)) as string;
  const cuts = kinds.filter((kind) => kind !== first && isCut(kind));
  let entry = call;
  for (let above; (above = tree.get(entry.parent));) entry = above;
  const [parent, loop] = [tree.get(call.parent), loopOf(call, tree)];
  const job = parent?.delivery ? parent : undefined;
  return furtherKinds(call, kinds, bound, loop !== undefined).map((kind) => {
    const before = isHold(kind) ? cuts : cuts.slice(0, Math.max(0, cuts.indexOf(kind)));
    const alike = { ...(isCut(kind) && { loop }), ...(!isHold(kind) && { job }) };
    return { ...place, kind, entry, earlier: [first, ...before], ...alike };
  });
}

/** Commits are alike only in name: each ends a transaction of its own. */
function loopOf(call: Call, tree: CallTree): string | undefined {
  const tables = traitsOf(call.protocol).statements?.tablesWritten(call.operation) ?? [];
  if (!call.write || call.uncommitted || tables.length === 0) return undefined;
  const turns = tree.childrenOf(call.parent).filter((it) => shapeKey(it) === shapeKey(call));
  return turns.length > TURNS ? shapeKey(call) : undefined;
}

/** A read leaves nothing behind, so its caller meets the same whether or not it arrived. */
const isSecondCutOfRead = ({ call, kind, earlier }: Member): boolean =>
  !call.write && isCut(kind) && earlier.slice(1).some(isCut);

/** Where the client reconnects and sends a cut statement again, so that the app's own code never meets a cut. */
function edgesThatResend(members: Member[], executions: Executions): Set<string> {
  const cuts = members.flatMap((member) => {
    const isCutRead = isCut(member.kind) && !member.call.write;
    const execution = isCutRead && executions.get(idAt(member, member.kind));
    return execution && standsForOthers(execution) ? { call: member.call, execution } : [];
  });
  const edges = [...groupBy(cuts, ({ call }) => edgeOf(call))].filter(
    ([, all]) =>
      all.length >= FEWEST_RESENT && all.every(({ call, execution }) => wasResent(call, execution)),
  );
  return new Set(edges.map(([edge]) => edge));
}

function wasResent(cut: Call, { calls, test, outcome }: Execution): boolean {
  const at = calls.findIndex(({ id }) => id === cut.id);
  const again = calls
    .slice(at + 1)
    .find((call) => call.parent === cut.parent && attemptKey(call) === attemptKey(cut));
  const isUnharmed = (harmOf(outcome) ?? 'internal-only') === 'internal-only';
  return again?.succeeded === true && test.result === 'passed' && isUnharmed;
}

/** A hold costs its caller's whole timeout, so one serves a request's reads and its writes. */
const familyOf = ({ call, kind }: Member): string =>
  `${edgeOf(call)} ${kind} ${!isHold(kind) && call.write}`;

function classOf(member: Member): string {
  const { test, entry, job, loop } = member;
  return `${familyOf(member)} ${test} ${shapeKey(entry)} ${job && shapeKey(job)} ${loop}`;
}

/** Drawn by call, so that the kinds which are compared with each other meet at the same calls. */
function sampleOf(members: Member[], seed: number): Set<Member> {
  const drawn = members
    .map((member) => {
      const { call, test } = member;
      return { member, draw: `${Number(!call.write)}${fingerprint([seed, test, call.id])}` };
    })
    .sort((a, b) => compare(a.draw, b.draw))
    .map(({ member }) => member);
  const sample = new Set(
    [...groupBy(drawn, classOf).values()].flatMap((alike) => {
      const [{ kind, loop }] = alike;
      const size = Math.max(loop ? TURNS : 1, isHold(kind) ? 1 : Math.ceil(alike.length / ONE_IN));
      return alike.slice(0, size);
    }),
  );
  for (const family of groupBy(drawn, familyOf).values()) {
    const others = family.filter((member) => !sample.has(member));
    const lacking = FEWEST - (family.length - others.length);
    for (const member of others.slice(0, Math.max(0, lacking))) sample.add(member);
  }
  return sample;
}

const idAt = ({ call, test }: FaultPlace, kind: string): string =>
  planId([{ kind, path: [call], test }]);

const earlierRuns = (member: Member, executions: Executions): Execution[] =>
  member.earlier.flatMap((kind) => executions.get(idAt(member, kind)) ?? []);

function standInOf(member: Member, executions: Executions): string {
  const nearest = earlierRuns(member, executions).findLast(standsForOthers);
  return nearest?.id ?? idAt(member, member.earlier[0]);
}

function disagrees(member: Member, executions: Executions): boolean {
  const sampled = executions.get(idAt(member, member.kind));
  const known = earlierRuns(member, executions);
  if (!sampled || known.length === 0) return false;
  // To send one statement again may recover at a transaction's start, and lose its first half later.
  const agrees = member.call.uncommitted ? endsAlike : showsNoMore;
  return !standsForOthers(sampled) || !known.some((other) => agrees(sampled, other));
}

/** An app that goes on after a failure has code for it just there, which may tell a cut from an error. */
function mayDiffer(member: Member, executions: Executions, resending: Set<string>): boolean {
  const first = executions.get(idAt(member, member.earlier[0]));
  if (!first) return false;
  if (!standsForOthers(first)) return true;
  if (isCut(member.kind) && !member.call.uncommitted && resending.has(edgeOf(member.call)))
    return false;
  const isFirstOfItsSort = !isHold(member.kind) && !member.earlier.some(isCut);
  return isFirstOfItsSort && wentOn(member, first) && harmOf(first.outcome) !== 'clean-failure';
}

/** A request succeeds whatever becomes of its job. The job went on if that delivery reached its usual last call. */
function wentOn({ entry, job, tree }: Member, { calls }: Execution): boolean {
  if (!calls.some(({ id, succeeded }) => id === entry.id && succeeded)) return false;
  const [last] = job ? tree.childrenOf(job.id).toSorted((a, b) => b.startMs - a.startMs) : [];
  return !last || calls.some(({ id }) => id === last.id);
}

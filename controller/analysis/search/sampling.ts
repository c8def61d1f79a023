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
import { shapeKey } from '../identity/name';
import type { CallTree } from '../identity/path';
import { harmOf, outcomeId } from '../outcome/outcome-id';
import { kindsFor } from './bound';
import { edgeOf, isHold, mayBeSpared, patienceIn } from './patience';
import { planId, standsForOthers } from './plan';

/** The sample holds one call in so many of each request's, and at least one. */
const ONE_IN = 16;
/** And at least so many between one caller and one store, so that a small app is searched whole. */
const FEWEST = 4;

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
  const sample = sampleOf(members, bound.seed ?? 0);
  const standIns = new Map<string, string>();
  for (const alike of groupBy(members, classOf).values()) {
    if (alike.some((member) => disagrees(member, executions))) continue;
    for (const member of alike) {
      if (!sample.has(member) && !mayDiffer(member, executions))
        standIns.set(idAt(member, member.kind), standInOf(member, executions));
    }
  }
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

function furtherKinds(call: Call, kinds: string[], bound: Bound): string[] {
  const { prune, maxFaults, byDefault } = bound;
  if (!prune || maxFaults !== 1 || call.delivery) return [];
  if (traitsOf(call.protocol).timeoutsByCall) return [];
  const first = kinds.find((kind) => !isHold(kind));
  // A cut that the user has named is tried everywhere, and so is one that may leave a write behind.
  const samplesCuts = byDefault && !call.outside && (!call.write || call.uncommitted);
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
  return furtherKinds(call, kinds, bound).map((kind) => {
    const before = isHold(kind) ? cuts : cuts.slice(0, Math.max(0, cuts.indexOf(kind)));
    return { ...place, kind, entry, earlier: [first, ...before] };
  });
}

/** A hold costs its caller's whole timeout, so one serves a request's reads and its writes. */
const familyOf = ({ call, kind }: Member): string =>
  `${edgeOf(call)} ${kind} ${!isHold(kind) && call.write}`;

const classOf = (member: Member): string =>
  `${familyOf(member)} ${member.test} ${shapeKey(member.entry)}`;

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
    [...groupBy(drawn, classOf).values()].flatMap((alike) =>
      alike.slice(0, isHold(alike[0].kind) ? 1 : Math.ceil(alike.length / ONE_IN)),
    ),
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
function mayDiffer(member: Member, executions: Executions): boolean {
  const first = executions.get(idAt(member, member.earlier[0]));
  if (!first) return false;
  if (!standsForOthers(first)) return true;
  const wentOn = first.calls.some(({ id, succeeded }) => id === member.entry.id && succeeded);
  const isFirstOfItsSort = !isHold(member.kind) && !member.earlier.some(isCut);
  return isFirstOfItsSort && wentOn && harmOf(first.outcome) !== 'clean-failure';
}

import { race } from '../../../wire/faults/race';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { type Bound, type Fault, HEALTHY, type Plan, type PrunedPlan } from '../../model/plan';
import { shapeKey } from '../identity/name';
import { CallTree } from '../identity/path';
import { retriesIn } from '../identity/retries';
import { kindsFor } from './bound';
import { callOf, callOrder, isConclusive, planId, sendsSecond } from './plan';
import { findHidden, handlingOf } from './reduction';
import { isDeadlock, isSampled } from './sampling';

/** Pruned plans multiply with depth; past this many for one execution they are only counted. */
const MOST_ALIASES = 1024;

export interface Exploration {
  /** The plans known to be needed, fewest faults first. Running them may reveal more. */
  pending: Plan[];
  pruned: PrunedPlan[];
  /** Pruned plans past the limit on listing. */
  unlisted: number;
  /** The id of every plan that the search reached, in its order. */
  order: string[];
}

/** A plan that further faults are added to. */
interface Base {
  plan: Plan;
  /** Shows which calls the plan leads to. */
  execution: Execution;
  /** For a hidden plan, which never runs: only calls beneath this one are worth adding. */
  within?: string;
  /** Plans that the app handles as it handles this one, and how many there are. */
  aliases: Plan[];
  aliasCount: number;
}

/** What a search still has to run, and what it need not, given the executions so far. */
export function explore(executions: ReadonlyMap<string, Execution>, bound: Bound): Exploration {
  const healthy = executions.get(HEALTHY);
  const search = new Search(executions, bound);
  let bases: Base[] = healthy ? [{ plan: [], execution: healthy, aliases: [], aliasCount: 0 }] : [];
  for (
    let size = 1;
    bases.length > 0 && (bound.maxFaults === 'all' || size <= bound.maxFaults);
    size++
  ) {
    bases = bases.flatMap((base) => search.extend(base));
  }
  return search.result();
}

/** Moves some of the pending plans to the pruned. One of them may have stood for others. */
export function sparing(search: Exploration, spared: PrunedPlan[]): Exploration {
  const plans = new Set(spared.map(({ plan }) => plan));
  const onward = new Map(spared.map(({ id, standIn }) => [id, standIn]));
  const pruned = search.pruned.map((one) => ({
    ...one,
    standIn: onward.get(one.standIn) ?? one.standIn,
  }));
  return {
    ...search,
    pending: search.pending.filter((plan) => !plans.has(plan)),
    pruned: [...pruned, ...spared],
  };
}

class Search {
  private readonly pending: Plan[] = [];
  private readonly pruned = new Map<string, PrunedPlan>();
  private readonly visited = new Set<string>();
  private readonly extended = new Set<string>();
  private unlisted = 0;

  constructor(
    private readonly executions: ReadonlyMap<string, Execution>,
    private readonly bound: Bound,
  ) {}

  result(): Exploration {
    const pending = new Set(this.pending.map(planId));
    const pruned = [...this.pruned.values()].filter(
      ({ id }) => !this.executions.has(id) && !pending.has(id),
    );
    return { pending: this.pending, pruned, unlisted: this.unlisted, order: [...this.visited] };
  }

  /** Adds one fault to a base in every way, and returns the plans to build on in their turn. */
  extend(base: Base): Base[] {
    const tree = new CallTree(base.execution.calls);
    let ordinal = 0;
    return this.faultPoints(base, tree).flatMap((call, callOrdinal) => {
      const path = tree.pathTo(call);
      const classes = new Map<string, Base>();
      // Plans that are compared stay in one shard: a sample's class, or a deeper search's kinds.
      const request =
        this.bound.shard && isSampled(call, this.bound)
          ? parseInt(fingerprint(shapeKey(path[0] ?? call)), 16)
          : undefined;
      for (const kind of kindsFor(call, this.bound)) {
        const turn = request ?? (this.bound.maxFaults === 1 ? ordinal++ : callOrdinal);
        if (base.plan.length === 0 && !this.inShard(turn)) continue;
        // A race is compared with its own runs in turn, and no plan can name the second request's calls.
        if (base.plan.length > 0 && kind === race.name) continue;
        const next = this.visit(base, { kind, path });
        if (!next || sendsSecond(kind)) continue;
        if (base.plan.length === 0) this.outlastRetries(base, next, { kind, path }, tree);
        const handling =
          this.bound.prune && !next.within ? handlingOf(next.execution, call, kind) : kind;
        const first = classes.get(handling);
        if (!first) {
          classes.set(handling, next);
          this.extended.add(planId(next.plan));
          continue;
        }
        first.aliases = [...first.aliases, next.plan, ...next.aliases].slice(0, MOST_ALIASES);
        first.aliasCount += 1 + next.aliasCount;
      }
      return [...classes.values()];
    });
  }

  /** Where an error was retried, what happens once the retries run out is still to be seen. */
  private outlastRetries(base: Base, { execution }: Base, fault: Fault, healthy: CallTree): void {
    if (!this.bound.byDefault || !/^error\b/.test(fault.kind)) return;
    const call = execution.calls.find(({ id }) => id === callOf(fault).id);
    if (!call || !retriesIn(execution, healthy)(call)) return;
    // A deadlock undoes its whole transaction, so one loop retries all of its writes.
    if (this.bound.prune && isDeadlock(fault.kind, call) && hasLaterWrite(call.id, healthy)) return;
    this.visit(base, { ...fault, kind: fault.kind.replace('error', 'outage') });
  }

  private visit(base: Base, fault: Fault): Base | null {
    const plan = [...base.plan, fault];
    const id = planId(plan);
    if (this.visited.has(id)) return null;
    this.visited.add(id);
    const aliases = base.aliases.map((alias) => [...alias, fault]);
    const next = { plan, aliases, aliasCount: base.aliasCount };

    const hidden = this.bound.prune && plan.length > 1 && findHidden(plan, this.executions);
    if (hidden) {
      this.prune([plan, ...aliases], planId(hidden.outside), 'hidden', base);
      const inside = planId(hidden.inside);
      const execution = this.executions.get(inside);
      // A further fault in the same service may be one more than it can hide.
      const goesOn = execution && hidden.inside.includes(fault) && this.extended.has(inside);
      return goesOn ? { ...next, execution, within: hidden.boundary } : null;
    }

    const execution = this.executions.get(id);
    if (!execution) this.pending.push(plan);
    if (!execution || !isConclusive(execution)) return null;
    this.prune(aliases, id, 'alike', base);
    return { ...next, execution };
  }

  private prune(plans: Plan[], standIn: string, reason: PrunedPlan['reason'], base: Base): void {
    for (const plan of plans) {
      const id = planId(plan);
      this.pruned.set(id, { id, plan, standIn, reason });
    }
    this.unlisted += base.aliasCount - base.aliases.length;
  }

  /**
   * Only calls that cannot have led to the plan's faults: a fault on any other could make those
   * unreachable, and where it does not, the search gets there from the earlier call.
   */
  private faultPoints({ plan, execution, within }: Base, tree: CallTree): Call[] {
    const ancestors = new Set(plan.flatMap(({ path }) => path.map(({ id }) => id)));
    const faulted = execution.plan.flatMap((fault) => tree.get(callOf(fault).id) ?? []);
    const lastStart = Math.max(-Infinity, ...faulted.map(({ startMs }) => startMs));
    return (within ? tree.descendantsOf(within) : tree.calls)
      .filter((call) => !call.fault && !ancestors.has(call.id))
      .filter((call) => call.endMs > lastStart || this.racesLastFault(plan, call, tree))
      .map((call) => ({ call, key: callOrder(call) }))
      .sort((a, b) => compare(a.key, b.key))
      .map(({ call }) => call);
  }

  /** Whether a call that came before the last fault was seen to come after it when itself faulted. */
  private racesLastFault(plan: Plan, call: Call, tree: CallTree): boolean {
    const last = plan.at(-1);
    if (!last) return false;
    const path = tree.pathTo(call);
    return kindsFor(call, this.bound).some((kind) => {
      const swapped = this.executions.get(planId([...plan.slice(0, -1), { kind, path }]));
      const startOf = (id: string): number =>
        swapped?.calls.find((other) => other.id === id)?.startMs ?? NaN;
      return startOf(callOf(last).id) < startOf(call.id);
    });
  }

  private inShard(turn: number): boolean {
    const { shard } = this.bound;
    return !shard || turn % shard.count === shard.index - 1;
  }
}

/** Whether the transaction of this write goes on to another before it commits. */
function hasLaterWrite(id: string, healthy: CallTree): boolean {
  const call = healthy.get(id);
  const [next] = healthy
    .childrenOf(call?.parent ?? null)
    .filter(({ to, write, startMs }) => write && to === call?.to && startMs > call.startMs)
    .sort((a, b) => a.startMs - b.startMs);
  return next?.uncommitted === true;
}

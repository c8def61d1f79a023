// Which tests of a split suite have to be learned again.
import { unlike } from '../../../analysis/reuse/requests';
import type { Validity } from '../../../analysis/reuse/validity';
import { allUnits, type SuiteUnit, type SuiteUnits, widening } from '../../../analysis/suite/units';
import type { RequestKind } from '../../../model/remembered';
import type { Search } from './earlier-searches';
import type { KnownSuite } from './known-suite';
import type { Memory } from './memory';

export class Suspects {
  /** Their parts can no longer be relied on. */
  readonly stale = new Set<string>();
  /** They have run today. */
  readonly surveyed = new Set<string>();

  constructor(
    private readonly known: KnownSuite,
    private readonly baseline: Search,
    private readonly memory: Memory,
  ) {}

  /** Whether the baseline still speaks for any test. */
  get leaveAny(): boolean {
    return [...this.known.recalled].some((name) => !this.stale.has(name));
  }

  add(names: Iterable<string>): void {
    for (const name of names) if (!this.surveyed.has(name)) this.stale.add(name);
  }

  noteSurveyed(names: string[]): void {
    for (const name of [...this.stale, ...names]) this.surveyed.add(name);
    this.stale.clear();
  }

  /** Those in whose healthy runs something took part that has changed. */
  addOutdated(): void {
    const { validity } = this;
    // A blind spot is no one test's, and only learning them all can show that it has gone.
    const mayKeep = validity.isUnchanged || !this.baseline.run.healthy.untried?.length;
    const outdated = this.known.tests.filter(({ healthy }) => !mayKeep || !validity.holds(healthy));
    this.add(outdated.map(({ name }) => name));
  }

  /** Those that send these requests. With `onlyOwners`, one test stands for all that share a request. */
  addSenders(requests: RequestKind[], onlyOwners: boolean): void {
    const routes = new Set(requests.map(({ route }) => route));
    const senders = (routes.size > 0 ? this.known.tests : []).filter(({ name, shared }) =>
      this.known
        .requestsOf(name)
        .filter(({ route }) => routes.has(route))
        .some(({ calls }) => !onlyOwners || calls.some((id) => !shared[id])),
    );
    this.add(senders.map(({ name }) => name));
  }

  /** Those that may show a new kind of request, which the whole suite did and no single test has. */
  addFurther(differing: RequestKind[]): void {
    const { known, stale } = this;
    const added = unlike(differing, this.baseline.remembered.requests ?? []);
    const seen = added.length > 0 ? known.tests.flatMap(({ name }) => known.requestsOf(name)) : [];
    const unexplained = unlike(added, seen);
    this.addSenders(unexplained, false);
    const routes = new Set(seen.map(({ route }) => route));
    if (stale.size > 0 || unexplained.every(({ route }) => routes.has(route))) return;
    const { validity } = this;
    this.add([...known.recalled].filter((name) => validity.hasTestChanged(name)));
    if (stale.size === 0) this.add(known.recalled);
  }

  /** The smallest units of the stale tests, and those that are new or may no longer be idle. */
  unitsToLearn(units: SuiteUnits): string[] {
    const { known, stale, surveyed, validity } = this;
    const before = new Set(this.baseline.remembered.units.map(({ name }) => name));
    const isDue = (unit: SuiteUnit): boolean => {
      const names = widening(unit).map(({ test }) => test.name);
      const part = names.find((name) => known.recalled.has(name) || stale.has(name));
      if (part !== undefined && stale.has(part)) return true;
      const { name } = unit.test;
      const mayHaveWoken = part === undefined && !this.memory.onlyChanged;
      return (
        !surveyed.has(name) &&
        (!before.has(name) || (mayHaveWoken && validity.hasTestChanged(name)))
      );
    };
    const due = units.smallest.filter(isDue);
    const covered = new Set(due.flatMap(widening));
    const wider = allUnits(units).filter((it) => stale.has(it.test.name) && !covered.has(it));
    return [...due, ...wider].map(({ test }) => test.name);
  }

  private get validity(): Validity {
    return this.memory.validityOf(this.baseline);
  }
}

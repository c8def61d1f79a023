// A suite as it is known so far: the baseline's tests, with those that have run today in their place.
import type { CallShape } from '../../../../wire/call';
import type { Established } from '../../../analysis/interpret/reference';
import { type HandledRequest, requestsOf } from '../../../analysis/reuse/requests';
import { behaviourOf } from '../../../analysis/search/reduction';
import { together } from '../../../analysis/suite/healthy';
import type { Finished } from '../../../model/execution';
import { canonical } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import type { Untried } from '../../../model/project-question';
import type { TestPart } from '../../../model/suite';
import type { LearnedSuite } from '../../../runtime/healthy/learn-suite';
import type { Search } from './earlier-searches';

export class KnownSuite {
  /** The names of the tests whose parts are still the baseline's. */
  readonly recalled: Set<string>;
  readonly learned: Established[] = [];
  private readonly parts: Map<string, TestPart>;
  private readonly today = new Map<string, Finished>();
  private readonly stored = new Map<string, Finished>();
  private readonly notices: string[];
  private readonly untried: Untried[];

  constructor(private readonly baseline: Search) {
    const { run, remembered } = baseline;
    this.parts = new Map(run.header.tests?.map((part) => [part.name, part]));
    this.recalled = new Set(this.parts.keys());
    this.notices = [...remembered.notices];
    this.untried = [...(run.healthy.untried ?? [])];
  }

  get tests(): TestPart[] {
    return [...this.parts.values()];
  }

  /** As the baseline's templates name them. */
  requestsOf(name: string): HandledRequest[] {
    return requestsOf(this.healthyOf(name), this.baseline.remembered.templates);
  }

  /** As they were sent, the calls of all tests but these. */
  callsBeside(names: ReadonlySet<string>): CallShape[] {
    const others = this.tests.filter(({ name }) => !names.has(name));
    return others.flatMap(({ name, healthy }) => {
      const said = this.healthyOf(name).evidence.calls;
      return healthy.calls.map((call) => ({ ...call, ...said[call.id] }));
    });
  }

  /** `replaced` are the tests that `batch` speaks for, whether or not it has them. */
  add(replaced: Iterable<string>, batch: LearnedSuite): void {
    const before = new Map(this.parts);
    const tests = batch.tests ?? [];
    for (const name of [...replaced, ...tests.map(({ name }) => name)]) {
      this.recalled.delete(name);
      if (!tests.some((test) => test.name === name)) this.parts.delete(name);
    }
    const isAsBefore = ({ name, healthy }: TestPart): boolean => {
      const earlier = before.get(name)?.healthy;
      return earlier === healthy || (!!earlier && behaviourOf(earlier) === behaviourOf(healthy));
    };
    for (const [index, test] of tests.entries()) {
      this.today.set(test.name, batch.testsHealthy[index] as Finished);
      // The batch could not know which of its calls the other tests are faulted for.
      const known = Object.entries(isAsBefore(test) ? (before.get(test.name)?.shared ?? {}) : {});
      const elsewhere = known.filter(([, owner]) => this.recalled.has(owner.test));
      const shared = { ...test.shared, ...Object.fromEntries(elsewhere) };
      this.parts.set(test.name, { ...test, shared });
    }
    const altered = new Set(tests.filter((test) => !isAsBefore(test)).map(({ name }) => name));
    for (const part of this.tests) {
      const stale = tests.some(({ name }) => name === part.name) ? new Set<string>() : altered;
      this.parts.set(part.name, { ...part, shared: this.withOwners(part.shared, stale) });
    }
    const others = this.learned.filter((it) => !tests.some(({ name }) => name === nameOf(it)));
    this.learned.splice(0, Infinity, ...others, ...batch.learned);
    this.notices.push(...batch.notices);
    this.untried.push(...(batch.healthy.execution.untried ?? []));
  }

  /** For a test that is no longer listed. */
  remove(name: string): void {
    this.parts.delete(name);
    this.recalled.delete(name);
  }

  toSuite(): LearnedSuite {
    const testsHealthy = this.tests.map(({ name }) => this.healthyOf(name));
    const { execution, evidence } = together(testsHealthy);
    return {
      learned: this.learned,
      healthy: {
        execution: { ...execution, untried: uniqueBy(this.untried, canonical) },
        evidence,
      },
      tests: this.tests,
      testsHealthy,
      notices: [...new Set(this.notices)],
    };
  }

  private healthyOf(name: string): Finished {
    const { healthy: execution } = this.parts.get(name) as TestPart;
    const known = this.today.get(name) ?? this.stored.get(name);
    if (known) return known;
    const finished = { execution, evidence: this.baseline.run.evidence(execution.id) };
    this.stored.set(name, finished);
    return finished;
  }

  /** A call is left to another test only while that one still makes it alike, and is faulted for it. */
  private withOwners(shared: TestPart['shared'], altered: Set<string>): TestPart['shared'] {
    const kept = Object.entries(shared).flatMap(([call, first]) => {
      const owner = this.parts.get(first.test)?.shared[first.call] ?? first;
      const part = this.parts.get(owner.test);
      const isFaulted = part !== undefined && !part.shared[owner.call];
      return isFaulted && !altered.has(first.test) ? [[call, owner] as const] : [];
    });
    return Object.fromEntries(kept);
  }
}

const nameOf = ({ reference }: Established): string | undefined => reference.test?.name;

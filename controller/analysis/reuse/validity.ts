// An execution holds for as long as nothing that took part in it has changed.
import { isAllowed } from '../../../wire/outside';
import type { Execution } from '../../model/execution';
import { HEALTHY } from '../../model/plan';
import type { Ingredients, ListedUnit, Remembered } from '../../model/remembered';
import type { RunHeader } from '../../model/run-header';
import { isInternal } from '../outcome/history/records';
import { isNotHealed } from '../outcome/outcome-id';
import { isConclusive } from '../search/plan';
import { behaviourOf } from '../search/reduction';
import { Participants } from './participants';

export interface EarlierSearch {
  header: RunHeader;
  executions: ReadonlyMap<string, Execution>;
}

/** What an earlier search is held against. */
export interface Today {
  ingredients?: Ingredients;
  units: ListedUnit[];
  allowOutside: string[];
}

export class Validity {
  readonly changedServices: string[];
  readonly changedFiles: string[];
  readonly hasCommonChanged: boolean;
  private readonly participants: Participants;
  private readonly fileOf: Map<string | undefined, string | undefined>;
  private readonly healthyOf: Map<string | undefined, Execution | undefined>;

  constructor(
    private readonly earlier: EarlierSearch,
    private readonly remembered: Remembered,
    private readonly today: Today,
  ) {
    const [then, now] = [remembered.ingredients, today.ingredients];
    const { tests } = earlier.header;
    this.hasCommonChanged = !then || then.common !== now?.common;
    this.changedServices = differing(then?.services, now?.services);
    this.changedFiles = differing(then?.testFiles, now?.testFiles);
    this.fileOf = new Map([...remembered.units, ...today.units].map((it) => [it.name, it.file]));
    this.healthyOf = new Map(
      tests?.map(({ name, healthy }) => [name, healthy]) ?? [
        [undefined, earlier.executions.get(HEALTHY)],
      ],
    );
    this.participants = new Participants(
      Object.keys({ ...then?.services, ...now?.services }),
      [...earlier.executions.values()],
      remembered,
    );
  }

  get isUnchanged(): boolean {
    return !this.haveTestsChanged && this.changedServices.length === 0;
  }

  /** Or the variables that they inherit, or any other file that is no one service's. */
  get haveTestsChanged(): boolean {
    return this.hasCommonChanged || this.changedFiles.length > 0;
  }

  /** Whether what the test's own code is made of has changed. */
  hasTestChanged(name: string | undefined): boolean {
    const file = this.fileOf.get(name);
    if (file === undefined) return this.haveTestsChanged;
    return this.hasCommonChanged || this.changedFiles.includes(file);
  }

  holds(execution: Execution): boolean {
    // Whether the stack came round was shown by the healthy test.
    const healthy = isNotHealed(execution.outcome) && this.healthyOf.get(execution.testName);
    const parts = [execution, ...(healthy ? [healthy] : [])].flatMap((it) =>
      this.participants.of(it),
    );
    return (
      !this.hasTestChanged(execution.testName) &&
      !parts.some((name) => this.changedServices.includes(name))
    );
  }

  /** `healthyNow` gives today's healthy execution of a test, which each outcome is a difference from. */
  reusable(
    healthyNow: (test: string | undefined) => Execution | undefined,
    roles: Remembered['roles'],
  ): Execution[] {
    const hasOtherRole = Object.entries(this.remembered.roles).some(
      ([name, role]) => roles[name] && isInternal(roles[name]) !== isInternal(role),
    );
    if (hasOtherRole) return [];
    const alike = new Set(
      [...this.healthyOf].flatMap(([test, then]) => {
        const now = healthyNow(test);
        return then && now && (then === now || behaviourOf(then) === behaviourOf(now))
          ? [test]
          : [];
      }),
    );
    return [...this.earlier.executions.values()].filter(
      (execution) =>
        execution.plan.length > 0 &&
        isConclusive(execution) &&
        alike.has(execution.testName) &&
        this.holds(execution) &&
        !this.reachesOutside(execution),
    );
  }

  /** Nothing shows whether a real host has changed. A stopped search must still be able to end. */
  private reachesOutside({ calls, sightings, blindSpots }: Execution): boolean {
    return (
      this.earlier.header.state === 'finished' &&
      [...calls, ...sightings, ...blindSpots].some(({ to }) =>
        isAllowed(this.today.allowOutside, to),
      )
    );
  }
}

const differing = (a: Record<string, string> = {}, b: Record<string, string> = {}): string[] =>
  Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);

// A split suite has a healthy execution for each test, and one more that holds them all.
import type { Execution, Finished } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import { groupBy, sumBy, uniqueBy } from '../../model/group';
import type { Outcome } from '../../model/outcome';
import { HEALTHY } from '../../model/plan';
import type { RunHeader } from '../../model/run-header';

export const healthyId = (testName?: string): string =>
  testName === undefined ? HEALTHY : `${HEALTHY}-${fingerprint(testName)}`;

/** The healthy execution of the test that ran, where a suite was split. */
export const ownHealthy = (
  { tests }: Pick<RunHeader, 'tests'>,
  { testName }: Pick<Execution, 'testName'>,
): Execution | undefined => tests?.find(({ name }) => name === testName)?.healthy;

const NOTHING: Outcome = { format: 2, requests: [], counts: [], requestCount: 0 };

/** The tests' healthy executions, one after another. A call that several make appears once. */
export function together(all: Finished[]): Finished {
  const executions = all.map(({ execution }) => execution);
  const evidences = all.map(({ evidence }) => evidence).reverse();
  const sum = (amount: (execution: Execution) => number): number => sumBy(executions, amount);
  const offered = executions.filter(({ controls }) => controls !== null);
  return {
    execution: {
      id: HEALTHY,
      plan: [],
      test: { result: 'passed', failedChecks: [], durationMs: sum(({ test }) => test.durationMs) },
      calls: uniqueBy(inSuccession(executions), ({ id }) => id),
      outcome: executions.map(({ outcome }) => outcome).reduce(added, NOTHING),
      troubles: [],
      controls: offered.length > 0 ? offered.flatMap(({ controls }) => controls ?? []) : null,
      sightings: executions.flatMap(({ sightings }) => sightings),
      blindSpots: executions.flatMap(({ blindSpots }) => blindSpots),
      durationMs: sum(({ durationMs }) => durationMs),
    },
    evidence: {
      calls: Object.fromEntries(evidences.flatMap(({ calls }) => Object.entries(calls))),
      observations: Object.fromEntries(
        evidences.flatMap(({ observations }) => Object.entries(observations)),
      ),
      testOutput: all.map(({ evidence }) => evidence.testOutput).join('\n'),
      logs: {},
    },
  };
}

function inSuccession(executions: Execution[]): Execution['calls'] {
  let elapsed = 0;
  return executions.flatMap(({ calls }) => {
    const shifted = calls.map((call) => ({
      ...call,
      startMs: call.startMs + elapsed,
      endMs: call.endMs + elapsed,
    }));
    elapsed = Math.max(elapsed, ...shifted.map(({ endMs }) => endMs));
    return shifted;
  });
}

function added(first: Outcome, second: Outcome): Outcome {
  const byName = groupBy([...first.counts, ...second.counts], ({ name }) => name);
  return {
    ...first,
    requestCount: first.requestCount + second.requestCount,
    counts: [...byName.values()].map((counts) => ({
      ...counts[0],
      amounts: counts.flatMap(({ amounts }) => amounts),
      usualAmounts: counts.flatMap(({ usualAmounts }) => usualAmounts),
    })),
  };
}

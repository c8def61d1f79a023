import { CallTree } from '../../../analysis/identity/path';
import { planRun } from '../../../analysis/judge/judge';
import { requestsOf, unlike } from '../../../analysis/reuse/requests';
import { isConclusive } from '../../../analysis/search/plan';
import { canonical } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import { HEALTHY } from '../../../model/plan';
import type { ChangedRequest } from '../../../model/remembered';
import type { LearnedSuite } from '../../../runtime/healthy/learn-suite';
import type { Search } from './earlier-searches';

/** The requests of a suite that are handled in a new way, or that the baseline did not search to the end. */
export function changedRequests(
  suite: LearnedSuite,
  { run, remembered }: Search,
): ChangedRequest[] {
  const before = run.header.tests?.map(({ healthy }) => healthy) ?? [run.healthy];
  const today = (suite.tests ? suite.testsHealthy : [suite.healthy]).filter(
    ({ execution }) => !before.includes(execution),
  );
  const known = (today.length > 0 ? before : []).flatMap((execution) =>
    requestsOf({ execution, evidence: run.evidence(execution.id) }, remembered.templates),
  );
  const entryOf = (test: string | undefined, id: string): ChangedRequest[] => {
    const part = suite.tests?.find(({ name }) => name === test);
    const tree = new CallTree((part?.healthy ?? suite.healthy.execution).calls);
    const call = tree.get(id);
    return call ? [{ test: part?.name, call: tree.pathTo(call)[0]?.id ?? id }] : [];
  };
  const changed = today.flatMap((finished) => {
    const { testName: test } = finished.execution;
    const shared = suite.tests?.find(({ name }) => name === test)?.shared ?? suite.shared ?? {};
    return unlike(requestsOf(finished, remembered.templates), known).flatMap(({ calls }) => [
      { test, call: calls[0] },
      ...calls.flatMap((id) => (shared[id] ? entryOf(shared[id].test, shared[id].call) : [])),
    ]);
  });

  const unknown = [...run.executions.values()].filter(
    (execution) => execution.id !== HEALTHY && !isConclusive(execution),
  );
  const pending =
    run.header.state === 'finished' ? [] : planRun(run.header, run.executions).pending;
  const unsearched = [...pending, ...unknown.map(({ plan }) => plan)]
    .flat()
    .flatMap(({ test, path: [entry] }) => (entry ? { test, call: entry.id } : []));
  return uniqueBy([...changed, ...unsearched], canonical);
}

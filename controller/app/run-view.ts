// A search as it stands: what it showed, and over that what later, smaller runs of the same code did.
import { endingKey } from '../analysis/judge/differing-runs';
import { outcomeId } from '../analysis/outcome/outcome-id';
import { isNarrower } from '../analysis/search/narrowing';
import { isConclusive } from '../analysis/search/plan';
import { behaviourOf } from '../analysis/search/reduction';
import { plural } from '../analysis/wording/quantities';
import type { Execution } from '../model/execution';
import { canonical } from '../model/fingerprint';
import { groupBy, uniqueBy } from '../model/group';
import type { StoredRun } from '../store/runs';

export type RunView = Pick<StoredRun, 'header' | 'state' | 'executions' | 'healthy' | 'evidence'>;

/** Both are newest first. Without a search of the same code, each run is a view of its own. */
export function viewsOf(runs: StoredRun[]): RunView[] {
  return [...groupBy(runs, subjectOf).values()].flatMap((alike): RunView[] => {
    const searches = alike.filter(({ header }) => header.command === 'run');
    if (searches.length === 0) return alike;
    const search = searches.reduceRight((earlier, later) =>
      earlier.isFullSearch || isNarrower(later.header.bound, earlier.header.bound)
        ? earlier
        : later,
    );
    return [overlay(search, alike.slice(0, alike.indexOf(search)))];
  });
}

/** Equal for runs whose executions can be judged together. One that goes on, or broke off, is alone. */
function subjectOf({ header, state, healthy }: StoredRun): string {
  const { id, error, source, provenance, invocation } = header;
  if (error || state === 'running') return id;
  const test = [provenance.testCommand, invocation.configFile];
  return canonical([source, test, outcomeId(healthy.outcome)]);
}

/** `later` are newest first. */
function overlay(search: StoredRun, later: StoredRun[]): RunView {
  const latest = new Map(
    later
      .toReversed()
      .flatMap((run) =>
        [...run.executions.values()].map(
          (execution) => [execution.id, { execution, run }] as const,
        ),
      ),
  );
  const news = new Map(
    [...latest].filter(([id, { execution }]) => isNews(execution, search.executions.get(id))),
  );
  if (news.size === 0) return search;

  const { header, state, healthy } = search;
  const notice = `Later runs of the same code gave ${plural(news.size, 'execution')} of this result.`;
  return {
    ...{ state, healthy },
    header: { ...header, digest: undefined, notices: [...header.notices, notice] },
    executions: new Map([
      ...search.executions,
      ...[...news].map(
        ([id, { execution }]) => [id, withEndingsOf(search.executions.get(id), execution)] as const,
      ),
    ]),
    evidence: (id) => (news.get(id)?.run ?? search).evidence(id),
  };
}

/** The search keeps its own healthy executions, against which it was planned. */
function isNews(execution: Execution, earlier: Execution | undefined): boolean {
  if (!earlier) return true;
  if (execution.plan.length === 0) return false;
  return execution.otherRuns !== undefined || resultOf(execution) !== resultOf(earlier);
}

/** A later run that shows the same is no reason to forget how else the plan has ended. */
function withEndingsOf(earlier: Execution | undefined, later: Execution): Execution {
  if (!earlier?.otherRuns || resultOf(earlier) !== resultOf(later)) return later;
  const otherRuns = uniqueBy([...earlier.otherRuns, ...(later.otherRuns ?? [])], endingKey);
  return { ...later, otherRuns };
}

const resultOf = (execution: Execution): string =>
  canonical([isConclusive(execution), behaviourOf(execution), execution.controls]);

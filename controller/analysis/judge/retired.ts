// A run lists the cases that were retained when it began. A person may have retired some of them since.
import type { Decision } from '../../model/decision';
import type { Execution } from '../../model/execution';
import type { RunHeader } from '../../model/run-header';
import { planId } from '../search/plan';
import { isGone } from './decision-problems';

interface Retaining {
  header: RunHeader;
  executions: ReadonlyMap<string, Execution>;
  decisions: Decision[];
  /** The ids of the plans that have failed, and that nobody has decided on. */
  failures?: string[];
}

/** The run without the cases whose call was gone, and which are no longer retained. */
export function withoutRetired<Run extends Retaining>(run: Run): Run {
  const { header, decisions, failures } = run;
  const cases = decisions.flatMap((decision) => decision.cases);
  const isRetired = (id: string): boolean => {
    const own = cases.filter(({ plan }) => planId(plan) === id);
    if (failures?.includes(id) || own.some(({ retired }) => !retired)) return false;
    return own.length > 0 || failures !== undefined;
  };
  const retired = header.retained.filter(({ id, plan }) => {
    const execution = run.executions.get(planId(plan));
    return execution !== undefined && isGone({ execution }) && isRetired(id);
  });
  if (retired.length === 0) return run;

  const executions = new Map(run.executions);
  for (const { id, plan } of retired) {
    // A replay may have been asked for a plan that was never retained, and must not pass without it.
    const wasRetained = header.command === 'run' || cases.some((it) => planId(it.plan) === id);
    if (wasRetained) executions.delete(planId(plan));
  }
  const retained = header.retained.filter((known) => !retired.includes(known));
  return { ...run, header: { ...header, retained }, executions };
}

// Runs one test's cases in both formats, and leaves the project's runs and failures as they are.
import { HecklerError } from '../../../wire/errors';
import { CallTree } from '../../analysis/identity/path';
import { isConclusive, planId } from '../../analysis/search/plan';
import type { Replayed } from '../../analysis/upgrade/convert';
import { translate } from '../../analysis/upgrade/translate';
import { plural } from '../../analysis/wording/quantities';
import { planPhrase } from '../../analysis/wording/sentences';
import { loadConfig } from '../../config/load';
import type { Execution } from '../../model/execution';
import { type Format, NEWEST_FORMAT } from '../../model/format';
import { uniqueBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import type { Inventory } from '../../model/outcome';
import type { Plan } from '../../model/plan';
import type { RunEvent } from '../../model/run-event';
import type { CommandScope } from '../../runtime/context';
import type { StoredRun } from '../../store/runs';
import { conductRun } from '../run/conduct';
import { refuseRedacted } from '../run/replay-groups';
import { refuseNoTest } from '../run/test-context';

export interface Trial {
  /** In format 1. */
  healthy: Inventory;
  /** In format 2. */
  run: StoredRun;
  replayOf(plan: Plan): Replayed;
}

/** The runs are stored as if `scratch` were the project. */
export async function tryInBothFormats(
  scope: CommandScope,
  invocation: Invocation,
  plans: Plan[],
  scratch: string,
): Promise<Trial> {
  refuseRedacted(invocation);
  const stored = uniqueBy(plans, planId);
  const replay = async (format: Format, planFor: (plan: Plan) => Plan): Promise<StoredRun> => {
    const config = loadConfig(scope.root, invocation, format);
    refuseNoTest(config);
    const cases = stored.map((plan) => ({
      id: planId(plan),
      plan: planFor(plan),
      run: invocation,
    }));
    scope.emit({
      type: 'step',
      text: `Replaying ${plural(cases.length, 'case')} in format ${format}.`,
    });
    const context = { ...scope, config, emit: withoutVerdicts(scope) };
    const run = await conductRun(
      { command: 'replay', invocation, cases, storeIn: scratch },
      context,
    );
    if (run.state === 'finished') return run;
    const next = 'Run it with no `maxExecutions` or `maxTime`. Nothing was changed.';
    throw new HecklerError('upgrade-stopped', 'A budget stopped the upgrade.', next);
  };

  const before = await replay(1, (plan) => plan);
  const today = (plan: Plan): Plan => plannedIn(before, plan) ?? plan;
  let after = await replay(NEWEST_FORMAT, today);

  const trees = [new CallTree(before.healthy.calls), new CallTree(after.healthy.calls)] as const;
  const translated = (plan: Plan): Plan => translate(today(plan), ...trees);
  const isRenamed = (plan: Plan): boolean =>
    !wasConclusive(after, plan) && planId(translated(plan)) !== planId(today(plan));
  if (stored.some(isRenamed)) {
    const renamed = new Set(stored.filter(isRenamed));
    after = await replay(NEWEST_FORMAT, (plan) => (renamed.has(plan) ? translated : today)(plan));
  }

  return {
    healthy: before.healthy.outcome as Inventory,
    run: after,
    replayOf: (plan) => ({
      plan: plannedIn(after, plan) ?? plan,
      before: executionIn(before, plan),
      after: executionIn(after, plan),
    }),
  };
}

const plannedIn = ({ header }: StoredRun, plan: Plan): Plan | undefined => {
  const stored = planId(plan);
  return header.retained.find(({ id }) => id === stored)?.plan;
};

function executionIn(run: StoredRun, plan: Plan): Execution | undefined {
  const planned = plannedIn(run, plan);
  return planned && run.executions.get(planId(planned));
}

function wasConclusive(run: StoredRun, plan: Plan): boolean {
  const execution = executionIn(run, plan);
  return execution !== undefined && isConclusive(execution);
}

/** Until the decisions are converted, a verdict in the new format would mislead. */
function withoutVerdicts({ emit }: CommandScope): CommandScope['emit'] {
  return (event: RunEvent) => {
    if (event.type === 'execution')
      emit({ type: 'step', text: `[${event.done}/${event.total}] ${planPhrase(event.plan)}` });
    else if (event.type !== 'finding') emit(event);
  };
}

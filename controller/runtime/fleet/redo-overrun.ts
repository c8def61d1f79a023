import { planId } from '../../analysis/search/plan';
import { formatMs, plural } from '../../analysis/wording/quantities';
import { briefOperation } from '../../analysis/wording/sentences';
import type { Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Context } from '../context';
import type { Lookout, Overrun } from '../execution/lookout';
import type { ExecutionTerms, Executor, Healing } from '../executor';

/** More than any stack runs within the time that a straggler may take. */
const MOST_REMEMBERED = 500;

const NOTHING: Healing = { revised: [], notices: [], isLost: false };

interface Done {
  plan: Plan;
  terms?: ExecutionTerms;
  finished: Finished;
  endedAt: number;
}

/** Redoes, with a longer wait, the executions around one whose work has outlived it. */
export function redoingOverruns(execute: Executor, lookout: Lookout, { emit }: Context): Executor {
  if (!lookout.isOn) return execute;
  let done: Done[] = [];

  async function run(plan: Plan, terms?: ExecutionTerms): Promise<Healing> {
    const { healing = NOTHING, ...finished } = await execute(plan, terms);
    const others = done.filter((it) => planId(it.plan) !== planId(plan)).slice(-MOST_REMEMBERED);
    done = [...others, { plan, terms, finished, endedAt: performance.now() }];
    return { ...healing, revised: [finished, ...healing.revised] };
  }

  async function withRedone(healing: Healing): Promise<Healing> {
    for (let overrun; (overrun = lookout.takeOverrun());) {
      const { since, atLimit, lingerMs, call } = overrun;
      const spoilt = done.filter(({ endedAt }) => endedAt >= since);
      if (atLimit) return both(healing, { ...NOTHING, revised: inconclusive(spoilt, overrun) });
      const text = `A call from ${call.from} to ${call.to} came after its execution had ended. Redoing ${plural(spoilt.length, 'execution')} with a longer wait, of ${formatMs(lingerMs)}. If the test does not cause it, stop and name it in \`exclude\`: ${briefOperation(call)}`;
      emit({ type: 'step', text });
      for (const [index, { plan, terms }] of spoilt.entries()) {
        healing = both(healing, await run(plan, terms));
        emit({ type: 'step', text: `Redone ${index + 1} of ${spoilt.length}.` });
      }
    }
    return healing;
  }

  const executor: Executor = async (plan, terms) => {
    const healing = await withRedone(await run(plan, terms));
    const isOwn = ({ execution }: Finished): boolean => execution.id === planId(plan);
    const revised = healing.revised.filter((finished) => !isOwn(finished));
    return { ...(healing.revised.findLast(isOwn) as Finished), healing: { ...healing, revised } };
  };
  executor.finish = async (isBrief) => {
    const healing = (await execute.finish?.()) ?? NOTHING;
    await lookout.lookOnceMore(isBrief);
    return withRedone(healing);
  };
  return executor;
}

/** Of two revisions of one execution, the later counts. */
function both(earlier: Healing, later: Healing): Healing {
  return {
    revised: [...earlier.revised, ...later.revised],
    notices: [...new Set([...earlier.notices, ...later.notices])],
    isLost: earlier.isLost || later.isLost,
  };
}

function inconclusive(spoilt: Done[], { call }: Overrun): Finished[] {
  const trouble = `Around this execution, a call from ${call.from} to ${call.to} came later than Heckler waits. Raise --hold-limit.`;
  return spoilt.map(({ finished: { execution, evidence } }) => ({
    execution: { ...execution, troubles: [...execution.troubles, trouble] },
    evidence,
  }));
}

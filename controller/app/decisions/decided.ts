import { describeDecision } from '../../analysis/judge/decisions';
import type { Decision } from '../../model/decision';
import type { DecisionResult } from '../../model/result/decision';
import type { RunResult } from '../../model/result/run';
import { runFolders } from '../../store/runs';
import { openRun } from '../judged-runs';

/** What recording, changing or taking back a decision gives. */
export interface Decided {
  decision: DecisionResult;
  /** The rest, where one command answered several questions. */
  others: DecisionResult[];
  cautions: string[];
  /** The run, judged again. Absent where there has been none. */
  result?: RunResult;
}

export const resultIfAny = (root: string): RunResult | undefined =>
  runFolders(root).length > 0 ? openRun(root).result : undefined;

export function decided(
  root: string,
  decision: Decision,
  cautions: (string | false)[],
  result = resultIfAny(root),
): Decided {
  const judged = result?.decisions.find(({ id }) => id === decision.id);
  const contradiction = judged?.problem?.type === 'contradictory' && judged.problem.sentence;
  return {
    decision: judged ?? describeDecision(root, decision),
    others: [],
    cautions: [...cautions, contradiction].filter((caution) => caution !== false),
    result,
  };
}

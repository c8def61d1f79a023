import { lastLines } from '../../../wire/last-lines';
import { HEALTHY } from '../../model/plan';
import type { CallDetail } from '../../model/result/detail';
import type { CallResult } from '../../model/result/execution';
import type { Explanation } from '../../model/result/explanation';
import type { JudgedRun } from '../../model/result/run';

export function explainIn({ result, detail }: JudgedRun, id: string): Explanation | undefined {
  const lead = result.questions.find((open) => open.id === id && open.kind === 'outcome');
  const found = result.executions.find((execution) =>
    lead ? execution.id === lead.executions[0] : execution.id === id || execution.question === id,
  );
  if (!found) return undefined;
  const question = result.questions.find((open) => open.id === found.question);
  const { calls, missing, effects, excuses, testOutput, healthy } = detail(found.id);
  const usual = new Map(detail(healthy).calls.map((call) => [call.id, call]));
  const brief = ({
    id,
    parent,
    from,
    to,
    protocol,
    operation,
    label,
    result,
  }: CallDetail): CallResult => ({ id, parent, from, to, protocol, operation, label, result });
  return {
    question,
    decision: result.decisions.find((decision) => decision.id === found.decision),
    execution: { ...found, calls: undefined } as Explanation['execution'],
    calls: [
      ...calls
        .filter(({ change }) => change !== 'same' || found.id === HEALTHY)
        .map((call) => ({
          ...brief(call),
          change: call.change,
          fault: call.fault,
          held: call.held,
          second: call.second,
          healthy: usual.get(call.id)?.result,
          dependency: call.fault && call.reply?.result,
        })),
      ...missing
        .flatMap((gone) => usual.get(gone) ?? [])
        .map((call) => ({ ...brief(call), change: 'missing' as const })),
    ],
    effects,
    excuses,
    testOutput: found.test === 'passed' ? undefined : lastLines(testOutput, 25),
    next: question ? `heckler decide ${question.id} allow|forbid --reason "..."` : found.replay,
  };
}

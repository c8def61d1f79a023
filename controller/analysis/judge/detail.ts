import { parseFault } from '../../../wire/faults';
import type { Call } from '../../model/call';
import type { Evidence, Execution } from '../../model/execution';
import type { CallDetail, ExecutionDetail } from '../../model/result/detail';
import { isHealthyOutcome } from '../outcome/outcome-id';
import { forcesOrder } from '../search/plan';
import { describeOutcome } from '../wording/outcomes';
import { callResult } from './judged';

const NO_MESSAGE = { headers: [], body: '', size: 0, truncated: false };

/** An execution with its evidence, compared call by call with the healthy one. */
export function detailOf(
  execution: Execution,
  evidence: Evidence,
  healthy: Execution,
): ExecutionDetail {
  const usual = new Map(healthy.calls.map((call) => [call.id, call]));
  // Such a reply differs only in what varies anyway, or the outcome would say so.
  const hasRecovered = isHealthyOutcome(execution.outcome, healthy.outcome);
  const present = new Set(execution.calls.map(({ id }) => id));
  const harmed = execution.outcome.requests.flatMap(({ request, harm }) => (harm ? request : []));
  // Nor can a reply that came before the first fault differ because of it.
  const faultMs = Math.min(
    ...execution.calls.flatMap((it) => ((it.fault ?? it.held) ? it.startMs : [])),
  );
  const isAsGood = ({ parent, endMs }: Call): boolean =>
    (hasRecovered && parent === null) || endMs < faultMs;
  const ofSecond = new Set<string | null>();
  for (const { id, parent, second } of execution.calls)
    if (second ?? ofSecond.has(parent)) ofSecond.add(id);
  return {
    id: execution.id,
    healthy: healthy.id,
    calls: execution.calls.map((call) => {
      const { attribution, indistinguishable, startMs, endMs, ending, succeeded } = call;
      const {
        operation = call.operation,
        query,
        request = NO_MESSAGE,
        reply = null,
        substitute,
      } = evidence.calls[call.id] ?? {};
      const fault = call.fault === undefined ? undefined : parseFault(call.fault);
      return {
        ...callResult(call),
        change: changeOf(call, usual.get(call.id), isAsGood(call)),
        write: call.write || undefined,
        harmed:
          (call.parent === null && harmed.includes(`${call.to} ${call.operation}`)) || undefined,
        fault: fault && {
          kind: fault.text,
          phase: fault.phase,
          description: fault.description,
          forcesOrder: forcesOrder({ kind: fault.text }) || undefined,
        },
        held: call.held,
        second: ofSecond.has(call.id) || undefined,
        actual: query ? `${operation}?${query}` : operation,
        delivery: call.delivery,
        callback: call.callback,
        attribution,
        indistinguishable,
        startMs,
        endMs: call.answeredMs ?? endMs,
        ending,
        succeeded,
        request,
        reply,
        substitute,
      };
    }),
    missing: [...usual.keys()].filter((id) => !present.has(id)),
    effects: describeOutcome(execution.outcome).effects(),
    observations: evidence.observations,
    excuses: execution.outcome.excuses,
    rows: evidence.rows,
    testOutput: evidence.testOutput,
    logs: evidence.logs,
  };
}

function changeOf(call: Call, usual: Call | undefined, isAsGood: boolean): CallDetail['change'] {
  if (call.fault ?? call.held) return 'injected';
  if (!usual) return 'added';
  return call.result === usual.result && (isAsGood || call.replyDigest === usual.replyDigest)
    ? 'same'
    : 'changed';
}

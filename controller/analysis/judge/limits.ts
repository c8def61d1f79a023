// What a run did not establish, and which experiment would establish the most.
import { FAULTS, parseFault } from '../../../wire/faults';
import { race } from '../../../wire/faults/race';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import { HEALTHY } from '../../model/plan';
import type { RunResult } from '../../model/result/run';
import type { RunHeader } from '../../model/run-header';
import { attemptKey } from '../identity/name';
import { CallTree } from '../identity/path';
import { retriesIn } from '../identity/retries';
import { listOf, plural } from '../wording/quantities';
import { briefCallPhrase } from '../wording/sentences';

export interface Limit {
  sentence: string;
  /** The command that would go past it. */
  experiment?: string;
}

/** The most worthwhile first. */
export function limitsOf(
  { bound, command }: RunHeader,
  executions: ReadonlyMap<string, Execution>,
  result: RunResult,
): Limit[] {
  const healthy = executions.get(HEALTHY) as Execution;
  const kinds = result.bound.faults.map((text) => parseFault(text).definition);
  const untried = FAULTS.filter((fault) => !fault.customer && !kinds.includes(fault)).map(
    ({ name }) => name,
  );
  const unasked = untried.filter((name) => !bound.faults.includes(name));
  const inner = healthy.calls.filter(
    ({ parent, protocol }) => parent !== null && !traitsOf(protocol).unread,
  );
  const protocols = [...new Set(inner.map(({ protocol }) => protocol))].filter(
    (protocol) => !bound.protocols.includes(protocol),
  );
  const usual = new CallTree(healthy.calls);
  const retried = untried.includes('reply-error')
    ? uniqueBy(
        [...executions.values()].flatMap((one) => retriedAfterError(one, usual)),
        attemptKey,
      )
    : [];
  const inconclusive = result.executions.filter(({ verdict }) => verdict === 'inconclusive').length;
  const deeper = bound.maxFaults === 'all' ? 0 : bound.maxFaults + 1;

  const limits: (Limit | false)[] = [
    command === 'replay' && {
      sentence: 'The last run replayed retained cases only; no other plan is established.',
      experiment: 'heckler run',
    },
    result.pending + inconclusive > 0 && {
      sentence: `${plural(result.pending, 'plan')} pending and ${inconclusive} inconclusive, within the bound.`,
      experiment: 'heckler run',
    },
    bound.services.length + bound.operations.length > 0 && {
      sentence: 'Calls outside the filters were not faulted.',
      experiment: 'heckler run',
    },
    deeper > 0 && {
      sentence: `${deeper === 2 ? 'Two' : deeper}-fault plans, and larger ones, are not established.`,
      experiment: `heckler run --max-faults ${deeper}`,
    },
    protocols.length > 0 && {
      sentence: `The test causes ${listOf(protocols)} calls, which were not faulted.`,
      experiment: `heckler run --protocols ${protocols.join(',')}`,
    },
    ...retried.map((call) => ({
      sentence: `${briefCallPhrase(call)} is retried after a ${call.result}. The injected one meant that nothing was done, but a real ${call.result} does not prove that nothing was accepted.`,
      experiment: 'heckler run --faults reply-error',
    })),
    !kinds.some((fault) => fault.customer && fault !== race) && {
      sentence: 'The customer never retried or sent a request twice.',
      experiment: 'heckler run --customer retry,double',
    },
    untried.length > 0 && {
      sentence: `These faults were not tried: ${untried.join(', ')}.`,
      experiment: unasked.length > 0 ? `heckler run --faults ${unasked.join(',')}` : undefined,
    },
    result.pruned > 0 && {
      sentence: `${plural(result.pruned, 'plan')} pruned by a heuristic, and not run.`,
      experiment: `heckler run --max-faults ${bound.maxFaults} --audit 10`,
    },
    ...result.notIntercepted.map(({ from, to, reason }) => ({
      sentence: `Traffic from ${from} to ${to} was not intercepted: ${reason}.`,
    })),
    result.notFaulted.length > 0 && {
      sentence: `${plural(result.notFaulted.length, 'kind')} of call belonged to no execution, and went unfaulted.`,
    },
    { sentence: 'Whatever this test does not exercise.' },
  ];
  return limits.filter((limit) => limit !== false);
}

function retriedAfterError(execution: Execution, healthy: CallTree): Call[] {
  return execution.calls
    .filter(({ write, ending }) => write && ending === 'replied')
    .filter(({ fault }) => fault && parseFault(fault).phase === 'before')
    .filter(retriesIn(execution, healthy));
}

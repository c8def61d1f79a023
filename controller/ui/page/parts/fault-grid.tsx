import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { CallResult } from '../../../model/result/execution';
import type { RunResult } from '../../../model/result/run';
import { countStates, type ListedFault, type ListedPlan, STATE_NAMES } from '../../text/plans';
import { testsPhrase } from '../../text/tests';
import { requestsByCall } from '../requests';
import { executionLink, plansLink } from '../links';
import { Icon } from './icon';
import { More } from './layout';

const PAGE = 100;

interface GridRow {
  call: Omit<ListedFault, 'kind'>;
  /** By fault kind. */
  cells: Map<string, ListedPlan[]>;
}

/** Calls against fault kinds, for plans of one size. A cell holds the plans with that fault. */
export function FaultGrid({
  plans,
  size,
  result,
}: {
  plans: ListedPlan[];
  size: number;
  result: RunResult;
}): VNode {
  const [shown, setShown] = useState(PAGE);
  const rows = rowsOf(plans, result.executions[0]?.calls ?? []);
  const requests = useMemo(() => requestsByCall(result), [result]);
  const planned = rows.flatMap(({ cells }) => [...cells.keys()]);
  const kinds = [...new Set([...result.bound.faults, ...planned])];
  return (
    <>
      <div class="grid">
        <table>
          <thead>
            <tr>
              <th scope="col">Call</th>
              {kinds.map((kind) => (
                <th scope="col">{kind}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map(({ call: { call, from, to, label }, cells }) => (
              <tr>
                <th scope="row">
                  <small>
                    {from} → {to}
                  </small>
                  <span class="clamped" title={label}>
                    {label}
                  </span>
                  <small>{originOf(requests.get(call), [...cells.values()].flat())}</small>
                </th>
                {cells.size === 0 && (
                  <td class="about" colSpan={kinds.length}>
                    Not faulted
                  </td>
                )}
                {(cells.size > 0 ? kinds : []).map((kind) => (
                  <td>
                    <Cell
                      plans={cells.get(kind)}
                      all={plansLink({ call, kind, size: `${size}` })}
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <More left={rows.length - shown} onClick={() => setShown(shown + PAGE)} />
    </>
  );
}

/** What tells a row from others with the same call. */
function originOf(request: string | undefined, plans: ListedPlan[]): string {
  const tried = plans.filter(({ state }) => state !== 'pruned');
  const tests = [...new Set(tried.flatMap(({ testName }) => testName ?? []))];
  return [request && `for ${request}`, tests.length > 0 && `in ${testsPhrase(tests)}`]
    .filter(Boolean)
    .join(', ');
}

function Cell({ plans = [], all }: { plans?: ListedPlan[]; all: string }): VNode {
  const [only, ...others] = plans;
  if (!only) return <span class="unseen">No plan</span>;
  // A cell names one fault, so for a larger plan the list has to say which the others are.
  const isWhole = others.length === 0 && only.faults.length === 1;
  const link = isWhole && only.state !== 'pruned' && only.execution;
  return (
    <a class="cell" href={link ? executionLink(link) : all}>
      {countStates(plans).map(([state, count]) => (
        <span class={`tone-${state}`} title={STATE_NAMES[state]}>
          <Icon name={state} />
          {others.length > 0 && count} <span class="unseen">{STATE_NAMES[state]}</span>
        </span>
      ))}
    </a>
  );
}

/** In the healthy execution's order, and then the calls that only a fault brings about. */
function rowsOf(plans: ListedPlan[], healthy: CallResult[]): GridRow[] {
  const rows = new Map<string, GridRow>(
    healthy.map(({ id, ...call }) => [id, { call: { ...call, call: id }, cells: new Map() }]),
  );
  for (const plan of plans) {
    for (const fault of plan.faults) {
      const row = rows.get(fault.call) ?? { call: fault, cells: new Map<string, ListedPlan[]>() };
      const cell = row.cells.get(fault.kind) ?? [];
      cell.push(plan);
      row.cells.set(fault.kind, cell);
      rows.set(fault.call, row);
    }
  }
  return [...rows.values()];
}

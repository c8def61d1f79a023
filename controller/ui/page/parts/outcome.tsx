import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Effect } from '../../../model/outcome';
import type { RunResult } from '../../../model/result/run';
import { changedFirst } from '../../text/effects';
import { capitalised } from '../wording';
import { More } from './layout';

const MOST_UNCHANGED = 4;

/** What the customer got and what was left behind, against the healthy execution. */
export function OutcomeTable({
  result,
  customer,
  effects,
}: {
  result: RunResult;
  customer: string;
  effects: Effect[];
}): VNode {
  const [isWhole, setWhole] = useState(false);
  const healthy = result.executions[0]?.customer ?? customer;
  const reply: Effect = {
    name: 'Customer gets',
    value: capitalised(customer),
    healthy: capitalised(healthy),
    change: customer === healthy ? 'same' : 'changed',
    details: [],
  };
  // An amount that stands is often the harm itself, as when a failed order is still charged.
  const isTelling = ({ change, value }: Effect): boolean =>
    change !== 'same' || value.includes('×');
  const isLong = effects.filter((effect) => !isTelling(effect)).length > MOST_UNCHANGED;
  const shown = changedFirst(isWhole || !isLong ? effects : effects.filter(isTelling));
  return (
    <>
      <table class="outcome">
        <thead>
          <tr>
            <td />
            <th scope="col">Healthy</th>
            <th scope="col">This outcome</th>
          </tr>
        </thead>
        <tbody>
          {[reply, ...shown].map(({ name, value, healthy, change, details }) => (
            <tr class={`is-${change}`}>
              <th scope="row">{name}</th>
              <td>{healthy}</td>
              <td>
                <span class="outcome-value">
                  {value} {change !== 'same' && <span class="tag">{change}</span>}
                </span>
                {details.map((detail) => (
                  <small>{detail}</small>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <More left={effects.length - shown.length} onClick={() => setWhole(true)} />
      {result.basis === 'writes' && (
        <p class="about">
          Effects here are the writes that dependencies acknowledged. That is weaker evidence than
          observations declared in heckler.yaml.
        </p>
      )}
    </>
  );
}

import type { VNode } from 'preact';
import { countStates, type ListedPlan, STATE_NAMES } from '../../text/plans';
import { plansLink } from '../links';
import { Icon } from './icon';

/** How many plans are in each state. During a run it is also the progress bar. */
export function Tally({
  plans,
  filter,
}: {
  plans: ListedPlan[];
  filter?: Record<string, string>;
}): VNode | null {
  const counts = countStates(plans);
  if (counts.length === 0) return null;
  return (
    <div class="tally">
      <div class="tally-bar" aria-hidden="true">
        {counts.map(([state, count]) => (
          <span class={`tone-${state}`} style={{ flexGrow: count }} />
        ))}
      </div>
      <ul class="legend">
        {counts.map(([state, count]) => (
          <li class={`tone-${state}`}>
            <a href={plansLink({ ...filter, state })}>
              <Icon name={state} />
              <b>{count.toLocaleString('en')}</b> {STATE_NAMES[state].toLowerCase()}
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

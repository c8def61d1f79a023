import type { VNode } from 'preact';
import { type PlanState, STATE_NAMES } from '../../text/plans';

const CIRCLE = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';
const TICK = 'M3.25 8.5l3.25 3.25 6.25-7';

// Each state has a shape of its own, so that none is told by colour alone.
const PATHS = {
  forbidden: `${CIRCLE}M3.7 3.7l8.6 8.6`,
  failed: 'M3.75 3.75l8.5 8.5m0-8.5l-8.5 8.5',
  question: 'M5 5.5c0-3.6 6-3.6 6 0 0 2-3 2-3 4.5m0 3v.1',
  inconclusive: 'M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.1',
  pending: `${CIRCLE}M8 4.75V8l2.25 1.5`,
  allowed: `${CIRCLE}M5.25 8.25l2 2 3.5-4`,
  recovered: TICK,
  healthy: TICK,
  pruned: 'M3.5 6h9m-9 4h9',
  fault: 'M9.5 1.5L3.5 9H7l-.5 5.5 6-7.5H9z',
  next: 'M6 3.5L10.5 8 6 12.5',
  back: 'M10 3.5L5.5 8l4.5 4.5',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, x, y }: { name: IconName; x?: number; y?: number }): VNode {
  return (
    <svg
      class={`icon icon-${name}`}
      viewBox="0 0 16 16"
      width="16"
      height="16"
      x={x}
      y={y}
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Badge({ state, text }: { state: PlanState; text?: string }): VNode {
  return (
    <span class={`badge tone-${state}`}>
      <Icon name={state} />
      {text ?? STATE_NAMES[state]}
    </span>
  );
}

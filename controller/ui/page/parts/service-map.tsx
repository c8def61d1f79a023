import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RunResult } from '../../../model/result/run';
import { countStates, type ListedPlan, STATE_NAMES } from '../../text/plans';
import { plansLink } from '../links';
import { Icon } from './icon';
import { arrowBetween, type Box, columnsOf, edgesOf, GAP, HEIGHT } from './service-layout';

const ROW = 40;
const CHARACTER = 7;
const LONGEST_NAME = 22;

/** Who calls whom. Each service carries the worst state of the plans that fault a call to it. */
export function ServiceMap({ result, plans }: { result: RunResult; plans: ListedPlan[] }): VNode {
  const edges = useMemo(() => edgesOf(result), [result]);
  if (edges.length === 0) return <p class="about">No call between services has been seen.</p>;
  const { boxes, width, height } = place(columnsOf(edges));
  return (
    <div class="map" tabIndex={0} role="group" aria-label="Service map">
      <svg
        viewBox={`-1 0 ${width + 2} ${height}`}
        width={width + 2}
        style={{ minWidth: `${width * 0.8}px` }}
      >
        {edges.map(({ from, to, blind }) => (
          <path
            class={blind ? 'map-edge blind' : 'map-edge'}
            d={arrowBetween(boxes.get(from) as Box, boxes.get(to) as Box, [...boxes.values()])}
          />
        ))}
        {[...boxes].map(([name, box]) => (
          <Service
            name={name}
            box={box}
            callers={edges.filter(({ to }) => to === name).map(({ from }) => from)}
            plans={plans.filter(({ faults }) => faults.some(({ to }) => to === name))}
          />
        ))}
      </svg>
      <small>
        Marks give the worst result of a fault on calls to that service.
        {edges.some(({ blind }) => blind) && ' Dashed traffic is not intercepted.'}
      </small>
    </div>
  );
}

function Service(props: { name: string; box: Box; callers: string[]; plans: ListedPlan[] }): VNode {
  const { name, box, callers, plans } = props;
  const worst = countStates(plans)[0]?.[0];
  const description = [
    name,
    callers.length > 0 && `called by ${callers.join(' and ')}`,
    worst ? `at worst ${STATE_NAMES[worst].toLowerCase()}` : 'not faulted',
  ];
  return (
    <a
      href={plansLink({ service: name })}
      class={`map-service tone-${worst ?? 'pruned'}`}
      style={{ translate: `${box.x}px ${box.y - HEIGHT / 2}px` }}
    >
      <title>{description.filter(Boolean).join(', ')}</title>
      <rect width={box.width} height={HEIGHT} rx="6" />
      <text x="10" y={HEIGHT / 2 + 4.5}>
        {name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name}
      </text>
      {worst && <Icon name={worst} x={box.width - 24} y={HEIGHT / 2 - 8} />}
    </a>
  );
}

function place(columns: string[][]): { boxes: Map<string, Box>; width: number; height: number } {
  const height = Math.max(...columns.map((column) => column.length)) * ROW;
  const boxes = new Map<string, Box>();
  let x = 0;
  for (const column of columns) {
    const longest = Math.min(LONGEST_NAME, Math.max(...column.map((name) => name.length)));
    const width = longest * CHARACTER + 42;
    column.forEach((name, row) =>
      boxes.set(name, { x, y: (height * (row + 0.5)) / column.length, width }),
    );
    x += width + GAP;
  }
  return { boxes, width: x - GAP, height };
}

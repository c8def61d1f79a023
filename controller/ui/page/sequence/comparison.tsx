import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { More } from '../parts/layout';
import { ChangedRows } from '../parts/rows';
import type { Details } from '../source/details';
import { rowsByCall } from '../written-rows';
import { Diagram } from './diagram';
import { Inspector } from './inspector';
import { align, foldUnchanged, type Level, type Step, stepsOf, workOf } from './steps';

/** A diagram with no more levels than this is shown whole. */
const SHORT = 40;
const PAGE = 400;

/** The healthy and the faulted sequence of calls, level with each other. */
export function Comparison({ details: { own, healthy } }: { details: Details }): VNode {
  const isHealthy = own.id === healthy.id;
  const all = useMemo(() => align(stepsOf(healthy.calls), stepsOf(own.calls)), [own, healthy]);
  const rows = useMemo(
    () => ({ healthy: rowsByCall(healthy), faulted: rowsByCall(own) }),
    [own, healthy],
  );
  const [unfolded, setUnfolded] = useState(isHealthy || all.length <= SHORT);
  const [shown, setShown] = useState(PAGE);
  const [selected, setSelected] = useState<{ side: keyof Level; step: Step }>();

  const levels = unfolded ? all : foldUnchanged(all);
  const lanes = [
    ...new Set([...healthy.calls, ...own.calls].flatMap(({ from, to }) => [from, to])),
  ];
  const diagram = (side: keyof Level, title: string): VNode => (
    <Diagram
      side={side}
      title={title}
      lanes={lanes}
      levels={levels.slice(0, shown)}
      rows={rows[side]}
      work={workOf(all, side)}
      selected={selected?.side === side ? selected.step.call.id : undefined}
      onSelect={(step) => setSelected({ side, step })}
      onUnfold={() => setUnfolded(true)}
    />
  );
  return (
    <div class="comparison">
      <div class="diagrams">
        {!isHealthy && diagram('faulted', 'With the fault')}
        {diagram('healthy', 'Healthy')}
      </div>
      <More left={levels.length - shown} onClick={() => setShown(shown + PAGE)} />
      {selected && (
        <Inspector
          key={`${selected.side} ${selected.step.call.id}`}
          step={selected.step}
          healthy={healthy.calls.find(({ id }) => id === selected.step.call.id)}
          onClose={() => setSelected(undefined)}
        >
          <ChangedRows details={{ own, healthy }} call={selected.step.call} />
        </Inspector>
      )}
    </div>
  );
}

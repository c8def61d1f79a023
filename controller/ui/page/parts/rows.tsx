import type { VNode } from 'preact';
import type { ShownChange } from '../../../model/state-change';
import { Facts, ListSection } from './layout';

/** What an execution did to the stores, row by row. */
export function ChangedRows({ rows = [] }: { rows?: ShownChange[] }): VNode {
  return <ListSection title="Changed in the stores" items={rows} draw={changedRow} />;
}

function changedRow({ store, table, before, after }: ShownChange): VNode {
  const what = !before ? 'added' : !after ? 'removed' : 'changed';
  const fields = Object.keys({ ...before, ...after }).map((field): [string, VNode] => {
    const [was, is] = [before?.[field], after?.[field]];
    const moved = before && after && shown(was) !== shown(is);
    const text = moved ? `${shown(was)} → ${shown(is)}` : shown(after ? is : was);
    return [field, moved ? <strong>{text}</strong> : <span>{text}</span>];
  });
  return (
    <details class={`changed-row is-${what === 'removed' ? 'missing' : what}`}>
      <summary>
        {store} {table} <span class="tag">{what}</span>
      </summary>
      <Facts of={fields} />
    </details>
  );
}

const shown = (value: unknown): string => JSON.stringify(value) ?? 'nothing';

import type { VNode } from 'preact';
import type { CallDetail, ExecutionDetail } from '../../../model/result/detail';
import type { ShownChange } from '../../../model/state-change';
import type { Details } from '../source/details';
import { changeIn, rowsByCall } from '../written-rows';
import { Facts, ListSection, PagedList, Section } from './layout';

/** What an execution did to the stores, row by row, beside what the healthy one did. */
export function ChangedRows({ details, call }: { details?: Details; call?: CallDetail }): VNode {
  const rowsOf = (detail?: ExecutionDetail): ShownChange[] =>
    (detail && call ? rowsByCall(detail).get(call.id) : detail?.rows) ?? [];
  const [own, healthy] = [rowsOf(details?.own), rowsOf(details?.healthy)];
  const title = call ? 'Changed by this call' : 'Changed in the stores';
  if (details?.own.id === details?.healthy.id || healthy.length === 0)
    return <ListSection title={title} items={own} draw={changedRow} />;
  return (
    <div class="beside">
      <Section title={title} count={own.length} about={own.length > 0 ? undefined : 'Nothing.'}>
        {own.length > 0 && <PagedList items={own} draw={changedRow} />}
      </Section>
      <ListSection title="Changed when healthy" items={healthy} draw={changedRow} />
    </div>
  );
}

function changedRow(row: ShownChange): VNode {
  const { store, table, before, after } = row;
  const what = changeIn(row);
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

import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { RunResult } from '../../../model/result/run';
import {
  countStates,
  describeFaults,
  type ListedPlan,
  plansOf,
  STATE_NAMES,
} from '../../text/plans';
import { executionLink, plansLink } from '../links';
import { Badge } from '../parts/icon';
import { PagedList, Row } from '../parts/layout';
import { counted } from '../wording';

const WORST_FIRST = Object.keys(STATE_NAMES);

export function PlansView({
  result,
  filter,
}: {
  result: RunResult;
  filter: URLSearchParams;
}): VNode {
  const plans = useMemo(
    () =>
      plansOf(result).sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state)),
    [result],
  );
  const [search, setSearch] = useState(filter.get('search') ?? '');
  // It is kept in the address, so that Back returns to it.
  const keep = (name: string, value: string): void =>
    location.replace(plansLink({ ...Object.fromEntries(filter), search, [name]: value }));
  const shown = plans.filter((plan) => fits(plan, filter) && mentions(plan, search));
  return (
    <div class="narrow stack">
      <h1>Executions</h1>
      <div class="toolbar">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search by service, call, fault, harm or test"
          value={search}
          onInput={({ currentTarget: { value } }) => {
            setSearch(value);
            keep('search', value);
          }}
        />
        <select
          aria-label="State"
          value={filter.get('state') ?? ''}
          onChange={(event) => keep('state', event.currentTarget.value)}
        >
          <option value="">Every state</option>
          {countStates(plans).map(([state]) => (
            <option value={state}>{STATE_NAMES[state]}</option>
          ))}
        </select>
      </div>
      <p class="about" role="status">
        {shown.length.toLocaleString('en')} of {counted(plans.length, 'plan')}, worst first.{' '}
        {[...filter.values()].some(Boolean) && (
          <a href="#/plans" onClick={() => setSearch('')}>
            Show all.
          </a>
        )}{' '}
        <a href={executionLink('healthy')}>See the healthy execution.</a>
      </p>
      {shown.length > 0 && <PagedList items={shown} page={50} draw={planRow} />}
    </div>
  );
}

function planRow({ id, state, faults, testName, execution, note }: ListedPlan): VNode {
  return (
    <Row link={execution && executionLink(execution)}>
      <span class="badges">
        <Badge state={state} />
        <small>
          <code>{id}</code>
          {testName && ` in "${testName}"`}
        </small>
      </span>
      {faults.map(({ kind, from, to, label }) => (
        <span>
          <strong>{kind}</strong> on {from} → {to} {label}
        </span>
      ))}
      {note && <small>{note}</small>}
    </Row>
  );
}

function fits({ state, faults }: ListedPlan, filter: URLSearchParams): boolean {
  const is = (name: string, value: string): boolean => (filter.get(name) || value) === value;
  return (
    is('state', state) &&
    is('size', String(faults.length)) &&
    faults.some(({ call, kind, to }) => is('call', call) && is('kind', kind) && is('service', to))
  );
}

/** The note is left out: it names every effect and most errors, and so would match any word. */
function mentions({ id, faults, harm, testName = '' }: ListedPlan, search: string): boolean {
  const text = ` ${id} ${describeFaults(faults)} ${harm ?? ''} ${testName}`.toLowerCase();
  const words = search.toLowerCase().match(/\S+/g) ?? [];
  return words.every((word) => text.includes(word));
}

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
import { Badge, Icon } from '../parts/icon';
import { PagedList, Row } from '../parts/layout';
import { requestsByCall } from '../requests';
import { counted } from '../wording';

const WORST_FIRST = Object.keys(STATE_NAMES);

/** The filters that a link from another view may bring along. */
const LINKED_FILTERS = {
  service: 'Calls to',
  call: 'Call',
  kind: 'Fault',
  size: 'Faults in a plan',
};

type PlanInList = ListedPlan & { request?: string };

export function PlansView({
  result,
  filter,
}: {
  result: RunResult;
  filter: URLSearchParams;
}): VNode {
  const plans = useMemo(() => {
    const requests = requestsByCall(result);
    return plansOf(result)
      .map((plan) => ({ ...plan, request: requests.get(plan.faults[0]?.call ?? '') }))
      .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  }, [result]);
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
          placeholder="Search by request, service, call, fault, harm or test"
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
      <LinkedFilters filter={filter} plans={plans} drop={(name) => keep(name, '')} />
      <p class="about" role="status">
        {shown.length.toLocaleString('en')} of {counted(plans.length, 'plan')}, worst first.{' '}
        {[...filter.values()].some(Boolean) && (
          <a href="#/plans" onClick={() => setSearch('')}>
            Show all.
          </a>
        )}{' '}
        <a href={executionLink('healthy')}>See the healthy execution.</a>
      </p>
      {shown.length > 0 && <PagedList items={shown} page={50} keepsPlace draw={planRow} />}
    </div>
  );
}

function LinkedFilters(props: {
  filter: URLSearchParams;
  plans: ListedPlan[];
  drop(name: string): void;
}): VNode | null {
  const { filter, plans, drop } = props;
  const given = Object.entries(LINKED_FILTERS).filter(([name]) => filter.get(name));
  if (given.length === 0) return null;
  const faults = plans.flatMap((plan) => plan.faults);
  const shown = (value: string | null): string | null =>
    faults.find(({ call }) => call === value)?.label ?? value;
  return (
    <div class="toolbar" role="group" aria-label="Filters">
      {given.map(([name, title]) => (
        <button type="button" class="button" title="Remove this filter" onClick={() => drop(name)}>
          {title}: {shown(filter.get(name))} <Icon name="failed" />
        </button>
      ))}
    </div>
  );
}

function planRow({ id, state, faults, request, testName, execution, note }: PlanInList): VNode {
  return (
    <Row link={execution && executionLink(execution)}>
      <span class="badges">
        <Badge state={state} />
        <small>
          <code>{id}</code>
          {request && ` for ${request}`}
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
function mentions(plan: PlanInList, search: string): boolean {
  const { id, state, faults, harm = '', request = '', testName = '' } = plan;
  const parts = [id, STATE_NAMES[state], describeFaults(faults), harm, request, `"${testName}"`];
  const text = parts.join(' ').toLowerCase();
  const words = search.toLowerCase().match(/\S+/g) ?? [];
  return words.every((word) => text.includes(word));
}

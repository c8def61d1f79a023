// A test that waits for late work asks again and again, so one of its requests is often under way
// when that work makes its call. The same request has already been answered without making it.
import type { CallShape } from '../../wire/call';
import { traitsOf } from '../../wire/protocols';
import type { Leads } from './leads';

export class TestPolling {
  /** The kinds of call that have been made while a read that was no repeat was under way. */
  private readonly madeByReads = new Set<string>();

  constructor(private readonly leads: Leads) {}

  /** For a write. A store is left out, since a read may well save what it finds has changed. */
  hides({ from, to, protocol, operation }: CallShape): boolean {
    const { servesCustomers, identity } = traitsOf(protocol);
    if (!servesCustomers && !identity) return false;
    const requests = this.leads.all.filter((lead) => lead.kind === 'request' && lead.to === from);
    const underWay = requests.filter(({ endedAt }) => endedAt === undefined);
    if (underWay.length === 0 || underWay.some(({ write }) => write)) return false;

    const sinceWrite = requests.slice(requests.findLastIndex(({ write }) => write) + 1);
    const answered = sinceWrite.flatMap((lead) => (lead.endedAt ? lead.operation : []));
    const kind = `${to} ${operation.replace(/[^/]*\d[^/]*/g, '')}`;
    if (underWay.some((lead) => !answered.includes(lead.operation))) this.madeByReads.add(kind);
    return !this.madeByReads.has(kind);
  }
}

// Acts as another of the suite's customers in a race: signs them in, and words their request.
import type { Bus, Notice } from '../../../wire/bus';
import { directEnv, type Stack, urlVariable } from '../../../wire/stack';
import type { TestExchange } from '../../../wire/test-exchange';
import { scrub } from '../../analysis/identity/template';
import { type OtherCustomer, otherCustomerOf, Renewals } from '../../analysis/order/customers';
import {
  rawReplyOf,
  rawRequestOf,
  replyFields,
  requestFields,
  withFields,
} from '../../analysis/screening/fields';
import { callOf } from '../../analysis/search/plan';
import type { Fault } from '../../model/plan';

const SET_UP_LIMIT_MS = 10_000;
/** A token is near the start of a page, and the runs of a whole suite are kept. */
const LONGEST_REPLY_KEPT = 64 * 1024;
/** The client sets these for its own connection. */
const OF_CONNECTION = /^(connection|keep-alive|upgrade|host|accept-encoding)$/i;

interface Acting {
  execution: string;
  customer: OtherCustomer;
  renewals: Renewals;
  /** The healthy requests that this execution has yet to repeat. */
  awaited: TestExchange[];
}

export class OtherCustomers {
  /** The latest healthy run of each test. It holds passwords and tokens, and is never stored. */
  private runs = new Map<string | undefined, TestExchange[]>();
  private acting?: Acting;

  constructor(private readonly bus: Bus) {}

  /** Every stack of a run must choose the same customers. */
  shareWith(teacher: OtherCustomers): void {
    this.runs = teacher.runs;
  }

  keep(test: string | undefined, run: TestExchange[]): void {
    const shortened = run.map(({ reply, ...rest }) => ({
      ...rest,
      reply: reply && { ...reply, body: reply.body.slice(0, LONGEST_REPLY_KEPT) },
    }));
    this.runs.set(
      test,
      shortened.toSorted((a, b) => a.startedAt - b.startedAt),
    );
  }

  find(fault: Fault): OtherCustomer | undefined {
    const own = this.runs.get(fault.test);
    const nth = fault.staging?.other?.nth;
    if (!own || nth === undefined) return undefined;
    const others = [...this.runs.keys()].filter((test) => test !== fault.test).sort();
    const runs = others.map((test) => this.runs.get(test) ?? []);
    return otherCustomerOf(callOf(fault), nth, own, runs);
  }

  /** Call this before the sidecars are armed. Resolves to whether the plan has another customer. */
  async setUp(plan: Fault[], execution: string, stack: Stack): Promise<boolean> {
    const [customer] = plan.flatMap((fault) => this.find(fault) ?? []);
    this.acting = undefined;
    if (!customer) return false;
    const [env, renewals] = [directEnv(stack), new Renewals()];
    // If a step fails, the app refuses their request, as it then does when the two take turns.
    for (const step of customer.setUp) await repeat(step, env, renewals).catch(() => undefined);
    this.acting = { execution, customer, renewals, awaited: [...(customer.sameTest ?? [])] };
    return true;
  }

  hear(notice: Notice): void {
    const { acting } = this;
    if (!acting || notice.execution !== acting.execution) return;
    const { customer, renewals, awaited } = acting;
    if (notice.type === 'exchange') return follow(notice.exchange, awaited, renewals);
    if (notice.type !== 'first-request') return;
    const { body, ...head } = withFields(rawRequestOf(notice.request), (name, value) => {
      const own = customer.fields.get(name);
      return own === undefined ? value : renewals.of(own);
    });
    const request = { ...head, body: body.toString('base64') };
    this.bus.publish('orders', { type: 'second-request', request });
  }
}

async function repeat(step: TestExchange, env: Stack['env'], renewals: Renewals): Promise<void> {
  const { method, target, headers, body } = withFields(rawRequestOf(step), (_, value) =>
    renewals.of(value),
  );
  const reply = await fetch(`${env[urlVariable(step.service, step.port)]}${target}`, {
    method,
    headers: headers.filter(([name]) => !OF_CONNECTION.test(name)),
    body: body.length > 0 ? new Uint8Array(body) : undefined,
    redirect: 'manual',
    signal: AbortSignal.timeout(SET_UP_LIMIT_MS),
  });
  const bytes = Buffer.from(await reply.arrayBuffer());
  const got = { status: String(reply.status), headers: [...reply.headers], body: bytes };
  renewals.learn(replyFields(rawReplyOf(step)), replyFields(got));
}

/** The test may itself have signed the other customer in by the time of the race. */
function follow(live: TestExchange, awaited: TestExchange[], renewals: Renewals): void {
  const at = awaited.findIndex(({ operation }) => scrub(operation) === scrub(live.operation));
  const [healthy] = at < 0 ? [] : awaited.splice(at, 1);
  if (!healthy) return;
  renewals.learn(requestFields(rawRequestOf(healthy)), requestFields(rawRequestOf(live)));
  renewals.learn(replyFields(rawReplyOf(healthy)), replyFields(rawReplyOf(live)));
}

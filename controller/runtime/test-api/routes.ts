// The routes that a test can call while it runs.
import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { labelOf } from '../../analysis/identity/name';
import { fitsFault } from '../../analysis/judge/fault-scope';
import { callOf } from '../../analysis/search/plan';
import { type ApiRoute, route } from '../http/route';
import type { TestReport } from './test-report';

const phase = z.enum(['before', 'after']);
const observations = z.record(z.string(), z.unknown());
const seen = z.object({
  reply: z.looseObject({ status: z.int(), body: z.unknown().optional() }).nullish(),
  observations,
});
const text = z.string();
const firedFault = z.object({
  call: text,
  from: text,
  to: text,
  protocol: text,
  operation: text,
  label: text,
  occurrence: z.int(),
  kind: text,
  phase,
});

export function testRoutes(current: () => TestReport | null): ApiRoute[] {
  const reportOf = ({ execution }: Record<string, string>): TestReport => {
    const report = current();
    if (report && report.execution === execution) return report;
    throw new HecklerError(
      'unknown-execution',
      'That execution is not running.',
      'Use the value of HECKLER_EXECUTION.',
    );
  };

  return [
    route(
      {
        method: 'GET',
        path: '/v1/executions/{execution}/faults',
        open: true,
        summary: 'The faults that have fired so far',
        query: z
          .strictObject({
            service: text.describe('The callee'),
            operation: text.describe('The operation or label; * stands for any text'),
            phase,
            kind: text.describe('`error` also selects `error:429`'),
          })
          .partial(),
        returns: 'The fired faults that fit every filter',
        response: z.object({ faults: z.array(firedFault) }),
      },
      async ({ params, query }) => {
        const fired = await reportOf(params).firedFaults();
        const filter = { ...query, kinds: query.kind === undefined ? undefined : [query.kind] };
        const faults = fired
          .filter((fault) => fitsFault(filter, fault))
          .map((fault) => {
            const call = callOf(fault);
            const { id, from, to, protocol, operation, occurrence } = call;
            const { text: kind, phase } = parseFault(fault.kind);
            return {
              call: id,
              from,
              to,
              protocol,
              operation,
              label: labelOf(call),
              occurrence,
              kind,
              phase,
            };
          });
        return { faults };
      },
    ),
    route(
      {
        method: 'POST',
        path: '/v1/executions/{execution}/observations',
        summary: 'Report business state as part of the outcome',
        body: z.object({ observations }),
        returns: 'An empty object',
      },
      ({ params, body }) => {
        reportOf(params).observe(body.observations);
        return {};
      },
    ),
    route(
      {
        method: 'POST',
        path: '/v1/executions/{execution}/checks',
        summary: 'Report what the test saw, and the names of the checks that it failed',
        body: z.object({ seen, failed: z.array(text).default([]) }),
        returns: 'Wrong variants to put to the same checks; none if a check failed',
        response: z.object({ controls: z.array(z.object({ id: text, change: text, seen })) }),
      },
      ({ params, body }) => ({ controls: reportOf(params).checked(body.seen, body.failed) }),
    ),
    route(
      {
        method: 'POST',
        path: '/v1/executions/{execution}/controls',
        summary: 'Report which controls the checks rejected',
        body: z.object({ results: z.array(z.object({ id: text, rejected: z.boolean() })) }),
        returns: 'An empty object',
      },
      ({ params, body }) => {
        for (const { id, rejected } of body.results) reportOf(params).controlled(id, rejected);
        return {};
      },
    ),
  ];
}

// Cases in a decision's file: one line for each faulted call, beneath the calls that lead to it.
//
//   - under:
//       - test → shop http POST /checkout
//     test: failed
//     faults:
//       - { call: shop → pay http POST /charges, kinds: [error, reset] }
import { z } from 'zod';
import { PROTOCOL_TRAITS } from '../../../wire/protocols';
import { REDACTED } from '../../../wire/redaction';
import { digestOfContent } from '../../analysis/identity/content-digest';
import { nameCall } from '../../analysis/identity/name';
import { callOf } from '../../analysis/search/plan';
import type { CallPath, PathStep } from '../../model/call';
import type { DecidedCase } from '../../model/decision';
import { canonical } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Fault } from '../../model/plan';
import { testResult } from './fields';

const PROTOCOLS = PROTOCOL_TRAITS.map(({ name }) => name);
const CALL = new RegExp(`^(.+?) → (.+?) (${PROTOCOLS.join('|')}) (.*)$`, 's');

const callText = z.string().regex(CALL, 'expected FROM → TO PROTOCOL OPERATION');
const fullStep = z.strictObject({
  call: callText,
  /** What tells it from its siblings. */
  with: z.record(z.string(), z.coerce.string()).optional(),
  nth: z.int().min(1).optional(),
  except: z.array(z.string()).optional(),
  digest: z.coerce.string().optional(),
  /** Only where the name has lost a secret, and so no longer gives the id. */
  id: z.coerce.string().optional(),
});
const path = z.array(z.union([callText, fullStep]));

export const storedCases = z.array(
  z.strictObject({
    in: z.string().optional(),
    /** Of a plan with several faults, all but the last. */
    after: z.array(z.strictObject({ kind: z.string(), path: path.min(1) })).optional(),
    under: path.optional(),
    test: testResult,
    failedChecks: z.array(z.string()).optional(),
    faults: z.array(fullStep.extend({ kinds: z.array(z.string()).min(1) })).min(1),
  }),
);

type StoredCases = z.output<typeof storedCases>;
type StoredStep = z.output<typeof fullStep>;
type StoredPath = z.output<typeof path>;

export function casesToStore(cases: DecidedCase[]): StoredCases {
  const rows = cases.map(({ plan, test }) => {
    const last = plan.at(-1) as Fault;
    const after = plan.slice(0, -1).map(({ kind, path }) => ({ kind, path: pathToStore(path) }));
    const setting = {
      in: last.test,
      after: orNone(after),
      under: orNone(pathToStore(last.path.slice(0, -1))),
      test: test.result,
      failedChecks: orNone(test.failedChecks),
    };
    return { setting, last };
  });
  return [...groupBy(rows, ({ setting }) => canonical(setting)).values()].map((group) => ({
    ...group[0].setting,
    faults: [...groupBy(group, ({ last }) => callOf(last).id).values()].map((atCall) => {
      const { call, ...rest } = stepToStore(callOf(atCall[0].last));
      return { call, kinds: atCall.map(({ last }) => last.kind), ...rest };
    }),
  }));
}

export function restoreCases(stored: StoredCases): DecidedCase[] {
  return stored.flatMap(({ in: testName, after = [], under = [], test, failedChecks, faults }) => {
    const faultAt = (kind: string, steps: StoredPath): Fault => ({
      kind,
      path: restorePath(steps),
      ...(testName !== undefined && { test: testName }),
    });
    const earlier = after.map(({ kind, path }) => faultAt(kind, path));
    return faults.flatMap(({ kinds, ...step }) =>
      kinds.map((kind) => ({
        plan: [...earlier, faultAt(kind, [...under, step])],
        test: { result: test, failedChecks: failedChecks ?? [] },
      })),
    );
  });
}

function pathToStore(steps: CallPath): StoredPath {
  return steps.map(stepToStore).map((step) => (Object.keys(step).length === 1 ? step.call : step));
}

function stepToStore(step: PathStep): StoredStep {
  const { from, to, protocol, operation, discriminator, occurrence, except } = step;
  const hinted = Object.entries(step.hint ?? {}).filter(([field]) => !(field in discriminator));
  const digest = digestOfContent(Object.fromEntries(hinted), step.hintDigest);
  return {
    call: `${from} → ${to} ${protocol} ${operation}`,
    ...(Object.keys(discriminator).length > 0 && { with: discriminator }),
    ...(occurrence > 1 && { nth: occurrence }),
    ...(except && { except }),
    ...(digest !== '' && { digest }),
    ...(JSON.stringify([operation, discriminator]).includes(REDACTED) && { id: step.id }),
  };
}

function restorePath(steps: StoredPath): CallPath {
  const restored: CallPath = [];
  for (const stored of steps) {
    const step: StoredStep = typeof stored === 'string' ? { call: stored } : stored;
    const [, from = '', to = '', protocol, operation = ''] = CALL.exec(step.call) ?? [];
    const name = nameCall(restored.at(-1)?.id ?? null, {
      from,
      to,
      protocol: protocol as PathStep['protocol'],
      operation,
      discriminator: step.with ?? {},
      occurrence: step.nth ?? 1,
    });
    restored.push({
      ...name,
      id: step.id ?? name.id,
      ...(step.except && { except: step.except }),
      ...(step.digest && { hintDigest: step.digest }),
    });
  }
  return restored;
}

export const orNone = <Item>(items: Item[]): Item[] | undefined =>
  items.length > 0 ? items : undefined;

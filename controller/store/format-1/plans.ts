// Plans as format 1 wrote them: each call once, by id, with its readable parts.
import { z } from 'zod';
import { PROTOCOL_TRAITS } from '../../../wire/protocols';
import type { CallPath } from '../../model/call';
import type { Plan } from '../../model/plan';
import { damaged } from '../files';

const content = z.record(z.string(), z.coerce.string());

export const storedCalls = z.record(
  z.string(),
  z.object({
    parent: z.string().optional(),
    from: z.string(),
    to: z.string(),
    protocol: z.enum(PROTOCOL_TRAITS.map(({ name }) => name)),
    operation: z.string(),
    discriminator: content.optional(),
    occurrence: z.int().min(1),
    except: z.array(z.string()).optional(),
    hint: content.optional(),
  }),
);

export const storedFaults = z
  .array(z.object({ call: z.string(), kind: z.string(), test: z.string().optional() }))
  .min(1);

type StoredCalls = z.output<typeof storedCalls>;
type StoredFaults = z.output<typeof storedFaults>;

export function restorePlan(faults: StoredFaults, calls: StoredCalls, file: string): Plan {
  const pathTo = (id: string, depth: number): CallPath => {
    const call = calls[id];
    if (!call || depth > Object.keys(calls).length)
      throw damaged(file, `the call ${id} is not properly described under "calls"`);
    const { parent, discriminator = {}, ...step } = call;
    return [
      ...(parent === undefined ? [] : pathTo(parent, depth + 1)),
      { id, ...step, discriminator },
    ];
  };
  return faults.map(({ call, ...fault }) => ({ ...fault, path: pathTo(call, 0) }));
}

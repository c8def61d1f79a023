// Format 1 stored an outcome as every reply and every observed record, whether usual or not.
import { z } from 'zod';
import type { Sketch } from '../../model/decision';

export const storedInventory = z.strictObject({
  customer: z.array(
    z.strictObject({
      request: z.string(),
      got: z.enum(['success', 'client-error', 'server-error', 'nothing']),
      body: z.unknown().optional(),
    }),
  ),
  /** An observation with no records is left out. */
  observations: z.record(z.string(), z.array(z.unknown())),
  unreported: z.array(z.string()).optional(),
  crashed: z.array(z.string()).optional(),
});

export type Inventory = z.output<typeof storedInventory>;

export function sketchOf({ customer, observations }: Inventory): Sketch {
  const errors = [...new Set(customer.map(({ got }) => got))].filter((got) => got !== 'success');
  // The healthy test may ask for a refusal, and the file does not say whether it did.
  const mayBeUsual = errors.length === 1 && errors[0] === 'client-error';
  return {
    failed: mayBeUsual ? undefined : errors.length > 0,
    errors: errors.sort(),
    records: Object.fromEntries(
      Object.entries(observations).map(([name, records]) => [name, records.length]),
    ),
  };
}

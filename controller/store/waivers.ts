import { z } from 'zod';
import { sharedFolder } from './files';
import { readShared, signature, writeShared } from './shared-file';

const waiverFile = z.object({
  control: z.string(),
  change: z.string(),
  reason: z.coerce.string(),
  ...signature,
});

/** Accepts that the test's checks do not reject one control. */
export type Waiver = z.output<typeof waiverFile>;

export const readWaivers = (root: string): Waiver[] => readShared(root, 'waivers', waiverFile);

export function writeWaiver(root: string, waiver: Waiver): string {
  const file = sharedFolder(root, 'waivers', `${waiver.control}.yaml`);
  writeShared(file, waiver);
  return file;
}

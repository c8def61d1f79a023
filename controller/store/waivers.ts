import { z } from 'zod';
import { sharedFolder } from '../config/folders';
import type { Waiver } from '../model/decision';
import { readShared, reasonText, sharedText, signature, writeShared } from './shared-file';

const waiverFile = z.object({
  control: z.string(),
  change: z.string(),
  reason: reasonText,
  ...signature,
});

export const readWaivers = (root: string): Waiver[] => readShared(root, 'waivers', waiverFile);

export function writeWaiver(root: string, waiver: Waiver): string {
  const file = sharedFolder(root, 'waivers', `${waiver.control}.yaml`);
  writeShared(file, sharedText(waiver));
  return file;
}

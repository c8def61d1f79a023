import { STORE_KINDS, type FollowedStore } from '../../../state';
import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import type { Config } from '../../config/schema';

const isStoreProgram = (name: string): boolean =>
  STORE_KINDS.some(({ program }) => program.test(name));

/** The app would write to such a store in every execution, and nothing would put it back. */
export async function refuseSharedStores(
  stack: Stack,
  readable: FollowedStore[],
  { allowOutside, allowExternalVolumes, shareMounts }: Config,
): Promise<void> {
  // On Compose, these options are how a store comes to be shared.
  if (stack.kind === 'compose' && (allowExternalVolumes || shareMounts.length > 0)) return;
  const reasons = new Map(readable.map(({ service, whyShared }) => [service, whyShared]));
  const sites = stack.kind === 'local' ? await stack.storeSites(isStoreProgram) : [];
  for (const { service, whyShared } of sites) {
    // A server that cannot be asked has most likely moved into its data folder.
    if (!reasons.has(service)) reasons.set(service, await whyShared(['.']));
  }
  const shared = [...reasons].filter(
    ([service, why]) => why && stack.sidecars.includes(service) && !allowOutside.includes(service),
  );
  if (shared.length === 0) return;
  const services = shared.map(([service]) => service);
  throw new HecklerError(
    'outside-store',
    `${shared.map(([service, why]) => `${service} may hold your own data: ${why}.`).join(' ')} Every execution would write to it, so no test was run.`,
    `Have it keep its data in a new folder, or pass --allow-outside ${services.join(',')} if that data may be changed for good.`,
  );
}

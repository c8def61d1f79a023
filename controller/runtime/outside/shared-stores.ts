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
  // On Compose, these options are the consent to data on a shared mount, and to nothing else.
  const sharesMounts = stack.kind === 'compose' && (allowExternalVolumes || shareMounts.length > 0);
  const isAllowed = (service: string, why: string): boolean =>
    allowOutside.includes(service) || (sharesMounts && why.startsWith('its data may be'));
  const reasons = new Map(readable.map(({ service, whyShared }) => [service, whyShared]));
  const sites = stack.kind === 'local' ? await stack.storeSites(isStoreProgram) : [];
  for (const { service, whyShared } of sites) {
    // A server that cannot be asked has most likely moved into its data folder.
    if (!reasons.has(service)) reasons.set(service, await whyShared(['.']));
  }
  const shared = [...reasons].filter(
    ([service, why]) => why && stack.sidecars.includes(service) && !isAllowed(service, why),
  );
  if (shared.length === 0) return;
  const services = shared.map(([service]) => service);
  throw new HecklerError(
    'outside-store',
    `${shared.map(([service, why]) => `${service} may hold your own data: ${why}.`).join(' ')} Every execution would write to it, so no test was run.`,
    `Have it keep its data in a new folder, or pass --allow-outside ${services.join(',')} if that data may be changed for good.`,
  );
}

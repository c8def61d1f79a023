import type { FollowedStore } from '../../../state';
import { entryKeyOf } from '../../../wire/late-work';
import { scrub } from '../../analysis/identity/template';
import type { Traffic } from '../../model/recording';
import type { StateChange } from '../../model/state-change';

/**
 * The transactions and locks that a faulted execution has left with a store's sessions, as changes
 * made by the request that the fault hit. What a healthy one leaves is the app's habit.
 */
export async function leftHeld(
  { service: store, holds }: FollowedStore,
  { records }: Traffic,
): Promise<StateChange[]> {
  const faulted = records.findLast(({ fault }) => fault);
  // Unless it is still there from an earlier fault.
  if (!faulted && holds?.latest.length === 0) await holds.acceptAsUsual();
  if (!faulted) return [];
  const entryKey = entryKeyOf(faulted.key);
  return ((await holds?.unusual()) ?? []).map((name) => {
    return { store, table: scrub(name), kind: 'hold', before: null, after: { name }, entryKey };
  });
}

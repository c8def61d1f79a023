import { control, isFinished, removeContainer } from '../engine/containers';
import { BUS } from '../project/layout';
import { privateMountsOf } from '../project/private-mounts';
import type { PrivateMounts } from './mounts/private-mounts';
import type { PrivateCopy } from './private-copy';
import { removeVolume, resourcesOf } from './removal';

/**
 * Removes these services with their data, so that they start afresh. One-shot services that depend
 * on them go too: a new database needs its migrations again.
 */
export async function discard(
  copy: PrivateCopy,
  mounts: PrivateMounts,
  services: string[],
): Promise<void> {
  const { engine, wrapping } = copy;
  const containers = await copy.containers();
  const chosen = new Set(wrapping.members.filter(({ service }) => services.includes(service)));
  for (const { service } of chosen) {
    for (const member of wrapping.members) {
      const container = containers.get(member.name);
      if (container && isFinished(container) && member.definition.depends_on?.[service]) {
        chosen.add(member);
      }
    }
  }
  const ids = new Set([...chosen].flatMap(({ name }) => containers.get(name)?.Id ?? []));
  await Promise.all([...ids].map((id) => removeContainer(engine, id)));

  const data = [...chosen].flatMap(({ definition }) =>
    (definition.volumes ?? []).map(({ source }) => source),
  );
  for (const { Name } of (await resourcesOf(engine, wrapping.project)).volumes) {
    if (data.some((key) => Name === `${wrapping.project}_${key}`)) await removeVolume(engine, Name);
  }
  const inUse = wrapping.members
    .filter((member) => !chosen.has(member))
    .flatMap(({ definition }) => privateMountsOf(wrapping, definition));
  const own = new Set(
    [...chosen].flatMap(({ definition }) => privateMountsOf(wrapping, definition)),
  );
  await Promise.all(
    [...own].filter((mount) => !inUse.includes(mount)).map((mount) => mounts.drop(mount)),
  );
}

/** A kept stack may hold services that have since been removed, or left out by a profile. */
export async function removeStrangers(copy: PrivateCopy): Promise<void> {
  const wanted = copy.wrapping.members.flatMap(({ name, sidecar }) => [name, sidecar]);
  for (const [service, { Id }] of await copy.containers()) {
    if (service !== BUS && !wanted.includes(service)) await removeContainer(copy.engine, Id);
  }
}

/** With no controller on the bus, sidecars let calls out, and a fault may have left a retry pending. */
export async function killServices(copy: PrivateCopy): Promise<void> {
  const containers = await copy.containers();
  const ids = copy.wrapping.members.flatMap(({ name }) => containers.get(name)?.Id ?? []);
  await Promise.all(ids.map((id) => control(copy.engine, id, 'kill')));
}

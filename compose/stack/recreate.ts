import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isFinished, removeContainer } from '../engine/containers';
import { copiersFor, copiesFor } from '../override/storage';
import type { PrivateCopy } from './private-copy';
import { removeVolume, resourcesOf } from './removal';

/**
 * Removes these services with their data, so that they start afresh. One-shot services that depend
 * on them go too: a new database needs its migrations again.
 */
export async function discard(copy: PrivateCopy, services: string[]): Promise<void> {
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
  const names = [...chosen].flatMap(({ name, definition }) => [
    name,
    ...copiersFor(wrapping, definition),
  ]);
  const ids = new Set(names.flatMap((name) => containers.get(name)?.Id ?? []));
  await Promise.all([...ids].map((id) => removeContainer(engine, id)));

  const data = [...chosen].flatMap(({ definition }) => [
    ...(definition.volumes ?? []).map(({ source }) => source),
    ...copiesFor(wrapping, definition).map(({ name }) => name),
  ]);
  for (const { Name } of (await resourcesOf(engine, wrapping.project)).volumes) {
    if (data.some((key) => Name === `${wrapping.project}_${key}`)) await removeVolume(engine, Name);
  }
  const inUse = wrapping.members
    .filter((member) => !chosen.has(member))
    .flatMap(({ definition }) => copiesFor(wrapping, definition));
  for (const file of wrapping.copies) {
    if (!data.includes(file.name) || inUse.includes(file)) continue;
    rmSync(join(wrapping.folder, file.name), { force: true });
  }
}

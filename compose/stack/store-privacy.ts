// Decides from what the engine really mounted whether a store's data is Heckler's private copy.
import { posix } from 'node:path';
import type { Container } from '../engine/containers';
import { SETTINGS_FOLDER } from '../project/storage';
import type { PrivateCopy } from './private-copy';

type EngineMount = Container['Mounts'][number];

const ANONYMOUS_VOLUME = /^[\da-f]{64}$/;

const isWithin = (path: string, folder: string): boolean =>
  !posix.relative(folder, path).startsWith('..');

/** See `StoreSite.whyShared`. `dataPaths` include where their links lead. */
export async function whyShared(
  copy: PrivateCopy,
  container: Container,
  dataPaths: string[] | null,
): Promise<string | null> {
  const mayHoldData = ({ Type, Destination: target }: EngineMount): boolean => {
    // A volume is for data, wherever it is. A bind mount more often holds settings or scripts.
    if (Type !== 'bind') return true;
    if (dataPaths === null) return !SETTINGS_FOLDER.test(target);
    return dataPaths.some((path) => isWithin(path, target) || isWithin(target, path));
  };
  for (const mount of container.Mounts.filter(({ RW }) => RW).filter(mayHoldData)) {
    const place = await sharedPlaceOf(copy, mount);
    if (place) return `its data may be ${place}`;
  }
  return null;
}

/** Where the mount leads, unless that is the stack's own. */
export async function sharedPlaceOf(
  { engine, wrapping, mountpoints }: PrivateCopy,
  { Type, Name: name = '', Source }: EngineMount,
): Promise<string | null> {
  if (Type === 'tmpfs') return null;
  const ownPlaces = [wrapping.folder, ...Object.values(mountpoints)];
  if (ownPlaces.some((place) => isWithin(Source, place))) return null;
  if (Type !== 'volume') return `in ${Source}`;

  const { services, volumes } = wrapping.model;
  const isExternal = Object.values(volumes).some((known) => known.external && known.name === name);
  const borrowsVolumes = Object.values(services).some(({ volumes_from: lenders = [] }) =>
    lenders.some((lender) => lender.startsWith('container:')),
  );
  const isOurs =
    name.startsWith(`${wrapping.project}_`) || (ANONYMOUS_VOLUME.test(name) && !borrowsVolumes);
  if (isExternal || !isOurs) return `on the external volume ${name}`;

  const { Driver, Options } = await engine.ask((client) => client.getVolume(name).inspect());
  if (Driver !== 'local') return `on a volume of the driver ${Driver}`;
  return Options?.device && Options.type !== 'tmpfs' ? `in ${Options.device}` : null;
}

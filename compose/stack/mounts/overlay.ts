// A private version of a folder that costs no copy: the engine lays a volume for changes over it.
import { unlessRefused } from '../../engine/api';
import { removeContainer, shell } from '../../engine/containers';
import type { PrivateCopy } from '../private-copy';
import { removeVolume } from '../removal';
import { bindAt, createHelper, labelsOf, runHelper, volumeAt } from './helper';

/** The overlay's top folder has the owner and the mode of its upper layer. */
const PREPARE_LAYERS = `set -e; cd /layers; mkdir -p upper work
chown --reference=/from upper; chmod --reference=/from upper; ls -A /from`;

/** The developer's own stack may go on writing to a database, so the overlay takes each over at once. */
const TAKE_OVER_DATABASES = `find /merged -maxdepth 4 \\( -name node_modules -o -name '.?*' \\) -prune -o -type f \
-regextype posix-extended -regex '.*[.](db|sqlite3?|duckdb)(-wal|-shm|-journal)?' -exec touch -a {} +`;

export const layersOf = (volume: string): string => `${volume}-layers`;

/** The engine keeps a volume mounted only while a container uses it, and some use only a part of it. */
export const holderOf = (volume: string): string => volume.replace('_heckler-', '-');

/** Makes the volume. Resolves to false, and leaves nothing, where the engine or the disk cannot. */
export async function layOver(
  copy: PrivateCopy,
  source: string,
  volume: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (await tryOverlay(copy, source, volume, signal).catch(unlessRefused)) return true;
  await removeOverlay(copy, volume);
  return false;
}

export async function removeOverlay({ engine }: PrivateCopy, volume: string): Promise<void> {
  await removeContainer(engine, holderOf(volume));
  await removeVolume(engine, volume);
  await removeVolume(engine, layersOf(volume));
}

async function tryOverlay(
  copy: PrivateCopy,
  source: string,
  volume: string,
  signal: AbortSignal,
): Promise<boolean> {
  const { engine } = copy;
  const [layers, Labels] = [layersOf(volume), labelsOf(copy)];
  await engine.ask((client) => client.createVolume({ Name: layers, Labels }));
  const { Mountpoint } = await engine.ask((client) => client.getVolume(layers).inspect());
  const mounts = [bindAt('/from', source), volumeAt('/layers', layers)];
  const prepared = await runHelper(copy, PREPARE_LAYERS, mounts, signal);
  if (!prepared.ok) return false;

  const escaped = (path: string): string => path.replace(/[\\,:]/g, '\\$&');
  const options = [
    `lowerdir=${escaped(source)}`,
    `upperdir=${escaped(Mountpoint)}/upper`,
    `workdir=${escaped(Mountpoint)}/work`,
    // Without this, renaming one of the developer's folders fails. Only root may ask for it.
    'redirect_dir=on',
  ];
  const DriverOpts = { type: 'overlay', device: 'overlay', o: options.join(',') };
  await engine.ask((client) => client.createVolume({ Name: volume, Labels, DriverOpts }));
  // It is confined as the app's services are, so it sees what they will.
  const holder = await createHelper(copy, ['sleep', 'infinity'], [volumeAt('/merged', volume)], {
    name: holderOf(volume),
    HostConfig: { SecurityOpt: [] },
  });
  await engine.ask(() => holder.start());
  const listing = await shell(engine, holder.id, `${TAKE_OVER_DATABASES}; ls -A /merged`, signal);
  return listing === prepared.output;
}

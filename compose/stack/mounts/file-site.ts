import { once } from 'node:events';
import { posix } from 'node:path';
import { type Duplex, PassThrough } from 'node:stream';
import type { MountSettings } from 'dockerode';
import {
  type FileAgentProcess,
  type FileRoot,
  type StoreData,
  TOOLS_FOLDER,
} from '../../../wire/file-site';
import { type Container, removeContainer } from '../../engine/containers';
import { containerName } from '../../override/wrapping';
import { isInside } from '../../project/private-mounts';
import { isDatastore } from '../../project/storage';
import type { PrivateCopy } from '../private-copy';
import { sharedPlaceOf } from '../store-privacy';
import { bindAt, createHelper, volumeAt } from './helper';

/** A volume, or the private copy of a single file, and where one service has it. */
interface Place {
  /** The volume's name, or the file's path on the host. */
  source: string;
  isFile: boolean;
  service: string;
  target: string;
  /** The part of the volume that is mounted there. */
  subpath: string;
}

/** The file agent of a Compose stack: a container that mounts what the app's services can write to. */
export class ComposeFiles {
  private agent?: FileAgentProcess;
  private sources: string[] = [];

  constructor(
    private readonly copy: PrivateCopy,
    private readonly testService?: string,
  ) {}

  async start(stores: StoreData[]): Promise<FileAgentProcess | null> {
    await this.stop();
    const places = await this.places();
    const inStores = places.flatMap((place) => this.dataIn(place, stores));
    const own = places
      .filter(({ target }) => !TOOLS_FOLDER.test(target))
      .filter(({ source }) => !inStores.some((data) => data.source === source && data.path === ''))
      .sort((a, b) => a.subpath.length - b.subpath.length);
    const firsts = own.filter(
      (place) => own.find(({ source }) => source === place.source) === place,
    );
    if (firsts.length === 0) return null;

    const mounts: MountSettings[] = [];
    const roots = firsts.map((place, index): FileRoot => {
      const { source, isFile, service, target, subpath } = place;
      const [path, original] = [`/files/${index}`, `/originals/${index}`];
      mounts.push(isFile ? bindAt(path, source, false) : volumeAt(path, source));
      const ofHost = this.copy.wrapping.mounts.private.find(({ name }) => source.endsWith(name));
      if (ofHost?.kind === 'folder') mounts.push(bindAt(original, ofHost.source));
      const inner = inStores.filter((data) => data.source === source).map((data) => data.path);
      const isAmbiguous = firsts.some((other) => other !== place && other.target === target);
      const top = target.endsWith(`/${subpath}`) ? target.slice(0, -subpath.length - 1) : target;
      return {
        path,
        shownAs: isAmbiguous ? `${service}:${top}` : top || '.',
        skipped: [...inner, ...(ofHost ? ['.git'] : [])].map((name) => posix.join(path, name)),
        original: ofHost?.kind === 'folder' ? original : undefined,
      };
    });
    this.sources = firsts.map(({ source }) => source);
    const { volumes = [], volumes_from: lenders } =
      this.copy.wrapping.model.services[this.testService ?? ''] ?? {};
    const isSharedWithTest = lenders !== undefined || volumes.some(({ read_only }) => !read_only);
    return (this.agent = { roots, isSharedWithTest, ...(await this.run(mounts)) });
  }

  /** A volume that the agent has cannot be removed. */
  async releaseThoseOf(services: string[]): Promise<void> {
    if (!this.agent) return;
    const places = (await this.places()).filter(({ service }) => services.includes(service));
    if (places.some(({ source }) => this.sources.includes(source))) await this.stop();
  }

  /** A container that was replaced has new anonymous volumes. */
  async stopIfOutdated(): Promise<void> {
    if (!this.agent) return;
    const present = (await this.places()).map(({ source }) => source);
    if (this.sources.some((source) => !present.includes(source))) await this.stop();
  }

  async stop(): Promise<void> {
    const { agent } = this;
    this.agent = undefined;
    await agent?.stop();
  }

  private async run(mounts: MountSettings[]): Promise<Omit<FileAgentProcess, 'roots'>> {
    const { engine, wrapping } = this.copy;
    const name = containerName(wrapping, 'heckler-files');
    // A kept stack may hold that of a run which was killed.
    await removeContainer(engine, name);
    const container = await createHelper(this.copy, ['sleep', 'infinity'], mounts, {
      name,
      // A lease shows whether the app has a file open, and only its owner may take one without this.
      HostConfig: { CapAdd: ['LEASE'] },
    });
    await engine.ask(() => container.start());
    const output = new PassThrough();
    const input = (await engine.follow(async (client) => {
      const exec = await client.getContainer(container.id).exec({
        Cmd: ['node', '--no-warnings', '/heckler/files.cjs'],
        AttachStdin: true,
        AttachStdout: true,
      });
      const stream = await exec.start({ hijack: true, stdin: true });
      client.modem.demuxStream(stream, output, output);
      return stream;
    })) as Duplex;
    input.on('end', () => input.destroy()).on('close', () => output.end());
    const ended = once(output, 'end').catch(() => {});
    const stop = async (): Promise<void> => {
      input.destroy();
      await Promise.all([ended, removeContainer(engine, container.id)]);
    };
    return { input, output, stop };
  }

  private async places(): Promise<Place[]> {
    const containers = await this.copy.containers();
    const each = this.copy.wrapping.members.flatMap(({ name, service }) =>
      (containers.get(name)?.Mounts ?? [])
        .filter(({ RW, Type }) => RW && (Type === 'volume' || Type === 'bind'))
        .sort((a, b) => a.Destination.localeCompare(b.Destination))
        .map((mount) => this.placeOf(service, mount)),
    );
    return (await Promise.all(each)).filter((place) => place !== undefined);
  }

  /** Undefined for what is not the stack's own. */
  private async placeOf(
    service: string,
    mount: Container['Mounts'][number],
  ): Promise<Place | undefined> {
    if (await sharedPlaceOf(this.copy, mount)) return undefined;
    const { wrapping, mountpoints } = this.copy;
    const { Name, Source, Destination: target } = mount;
    const place = { service, target, isFile: false, subpath: '' };
    if (Name) return { ...place, source: Name };
    for (const { name, kind } of wrapping.mounts.private) {
      if (kind === 'file' && Source.endsWith(name))
        return { ...place, source: Source, isFile: true };
      const top = mountpoints[name];
      if (top && isInside(Source, top)) {
        return {
          ...place,
          source: `${wrapping.project}_${name}`,
          subpath: posix.relative(top, Source),
        };
      }
    }
    return undefined;
  }

  /** The parts of a place that hold a server's data, which must not be changed behind its back. */
  private dataIn(
    { source, service, target, subpath }: Place,
    stores: StoreData[],
  ): { source: string; path: string }[] {
    const store = stores.find((store) => store.service === service);
    const isServer = isDatastore(this.copy.wrapping.model.services[service] ?? {});
    if (!store && !isServer) return [];
    const isUsersFolder = this.copy.wrapping.mounts.private.some(
      (mount) => source.endsWith(mount.name) && !mount.isDatastore,
    );
    // An image that runs both an app and its database has volumes of both kinds.
    const paths = isUsersFolder || !isServer ? store?.paths : undefined;
    return (paths ?? (isUsersFolder ? [] : [target]))
      .filter((path) => isInside(path, target) || isInside(target, path))
      .map((path) => (isInside(target, path) ? '' : posix.relative(target, path)))
      .map((inner) => ({ source, path: [subpath, inner].filter(Boolean).join('/') }));
  }
}

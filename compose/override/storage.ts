import { join, posix, relative } from 'node:path';
import { mapValues, type Mount, type ComposeService } from '../project/model';
import {
  isInside,
  type PrivateMount,
  privateMountsOf,
  privatePlaceOf,
} from '../project/private-mounts';
import { hostPath } from '../project/storage';
import type { Wrapping } from './wrapping';
import type { YamlFields } from './yaml';

/** Fills /to from /from. Compose runs it again with every `up`, perhaps under a running datastore. */
export const COPY_SCRIPT = `set -e; [ -z "$(ls -A /to)" ] || exit 0
find /from -mindepth 1 -maxdepth 1 ! -name .heckler -exec cp -a --reflink=auto -t /to {} +
chown --reference=/from /to; chmod --reference=/from /to`;

export const volumeOf = ({ project }: Wrapping, { name }: PrivateMount): string =>
  `${project}_${name}`;

export const fileOf = ({ folder }: Wrapping, { name }: PrivateMount): string => join(folder, name);

/** Heckler makes those of private mounts itself, unless the override is to stand alone. */
export function privateVolumes(wrapping: Wrapping): YamlFields {
  const { model, mounts, project, labels, standalone } = wrapping;
  const ofMounts = mounts.private
    .filter(({ kind }) => kind !== 'file')
    .map((mount) => [
      mount.name,
      { name: volumeOf(wrapping, mount), ...(standalone ? { labels } : { external: true }) },
    ]);
  return {
    ...mapValues(model.volumes, ({ external }, key) =>
      external ? undefined : { name: `${project}_${key}`, labels },
    ),
    ...Object.fromEntries(ofMounts),
  };
}

/** A service's mounts, with the private version in place of each that has one. */
export function withPrivateMounts(wrapping: Wrapping, { volumes = [] }: ComposeService): Mount[] {
  return volumes.flatMap((declared): Mount | Mount[] => {
    const place = privatePlaceOf(wrapping.mounts, hostPath(wrapping.model, declared));
    if (!place) return declared;
    // Compose alone cannot copy a single file before it mounts it.
    if (wrapping.standalone && place.mount.kind === 'file') return { ...declared, read_only: true };
    const { target, read_only } = declared;
    const folder = join(place.mount.source, place.subpath);
    const shared = wrapping.mounts.shared
      .filter((path) => isInside(path, folder))
      .map((source) => ({
        type: 'bind',
        source,
        target: posix.join(target, relative(folder, source)),
        read_only,
        bind: { create_host_path: true },
      }))
      .filter((inner) => !volumes.some((other) => other.target === inner.target));
    return [{ ...sourceOf(wrapping, place, declared), target, read_only }, ...shared];
  });
}

function sourceOf(
  wrapping: Wrapping,
  { mount, subpath }: { mount: PrivateMount; subpath: string },
  { bind }: Mount,
): Omit<Mount, 'target'> {
  if (mount.kind === 'file') {
    return { type: 'bind', source: fileOf(wrapping, mount), bind: { selinux: bind?.selinux } };
  }
  // Engines before 26 cannot mount a part of a volume.
  const mountpoint = subpath && wrapping.mountpoints?.[mount.name];
  if (mountpoint) return { type: 'bind', source: posix.join(mountpoint, subpath) };
  const volume = { nocopy: true, subpath: subpath || undefined };
  return { type: 'volume', source: mount.name, volume };
}

const hasCopier = ({ standalone }: Wrapping, { kind }: PrivateMount): boolean =>
  standalone && kind === 'folder';

/** The services that fill a service's private volumes, and must end before it starts. */
export function copiersFor(wrapping: Wrapping, service: ComposeService): string[] {
  return privateMountsOf(wrapping, service)
    .filter((mount) => hasCopier(wrapping, mount))
    .map(({ name }) => name);
}

export function copierServices(wrapping: Wrapping): YamlFields {
  const copier = ({ name, source }: PrivateMount): YamlFields => ({
    image: wrapping.sidecarImage,
    pull_policy: 'never',
    labels: wrapping.labels,
    network_mode: 'none',
    entrypoint: ['sh', '-c', COPY_SCRIPT],
    volumes: [
      { type: 'bind', source, target: '/from', read_only: true },
      { type: 'volume', source: name, target: '/to' },
    ],
  });
  const copied = wrapping.mounts.private.filter((mount) => hasCopier(wrapping, mount));
  return Object.fromEntries(copied.map((mount) => [mount.name, copier(mount)]));
}

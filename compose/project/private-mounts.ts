// Decides which of the host's files and folders the private stack must not write to.
import { createHash } from 'node:crypto';
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { SERVER_FILE } from '../../wire/file-site';
import type { ComposeService, Model } from './model';
import { hostPath, isPlaceForData } from './storage';

/** A place on the host, of which the private stack gets a version of its own. */
export interface PrivateMount {
  /** Names the private volume or file. */
  name: string;
  source: string;
  kind: 'folder' | 'file' | 'absent';
  /** A server of the developer's may go on writing there, so only a whole copy is consistent. */
  isDatastore: boolean;
}

export interface MountPlan {
  private: PrivateMount[];
  /** What the user has chosen to share. */
  shared: string[];
}

interface Bind {
  service: string;
  definition: ComposeService;
  source: string;
  target: string;
  isWritable: boolean;
}

/** These hold devices and sockets, which work only as themselves. */
const SYSTEM_FOLDER = /^(\/private)?\/(dev|proc|sys|(var\/)?run(?!\/media)|tmp\/\.X11-unix)(\/|$)/;
const SHARED_MEMORY = /^\/dev\/shm\/./;

export const isInside = (path: string, folder: string): boolean =>
  relative(folder, path).split(sep)[0] !== '..';

/** Follows links, as far as the path exists. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** As the user would type it. */
export function shownPath(root: string, path: string): string {
  const inner = relative(realPath(root), path);
  if (!isInside(path, realPath(root))) return path;
  return inner === '' ? '.' : `./${inner}`;
}

function bindsOf(model: Model): Bind[] {
  return Object.entries(model.services).flatMap(([service, definition]) =>
    (definition.volumes ?? []).flatMap((mount) => {
      const path = hostPath(model, mount);
      if (!path) return [];
      const { target, read_only } = mount;
      return { service, definition, source: realPath(path), target, isWritable: !read_only };
    }),
  );
}

/** Looks at the disk. Mounts that overlap get one private version, so that services still share files. */
export function planMounts(model: Model, root: string, shareMounts: string[] = []): MountPlan {
  const binds = bindsOf(model);
  const shared = shareMounts.flatMap((path) => sharedPaths(path, binds, root));
  const writable = binds.filter(({ isWritable }) => isWritable);
  const mayBePrivate = ({ source, isWritable }: Bind): boolean =>
    isWritable ||
    (isInside(source, realPath(root)) &&
      writable.some((inner) => isInside(inner.source, source) && !holdsDatastore(inner)));

  const found = new Map<string, PrivateMount>();
  for (const bind of binds.filter(mayBePrivate)) {
    const { source } = bind;
    const kind = kindOf(source);
    const isDatastore = found.get(source)?.isDatastore || (bind.isWritable && holdsDatastore(bind));
    // Sharing a project's folder is no consent to share a database that lies in it.
    const isShared = shared.some((path) =>
      isDatastore ? path === source : isInside(source, path),
    );
    if (!kind || isShared) continue;
    const name = `heckler-data-${createHash('sha256').update(source).digest('hex').slice(0, 8)}`;
    found.set(source, { name, source, kind, isDatastore });
  }
  const all = [...found.values()];
  const isCovered = (inner: PrivateMount): boolean =>
    all.some(
      (outer) =>
        outer !== inner &&
        isInside(inner.source, outer.source) &&
        (outer.isDatastore || !inner.isDatastore),
    );
  return { private: all.filter((mount) => !isCovered(mount)), shared };
}

/** The private version that holds a path of the host, and where in it. */
export function privatePlaceOf(
  plan: MountPlan,
  path: string | undefined,
): { mount: PrivateMount; subpath: string } | undefined {
  if (path === undefined) return undefined;
  const real = realPath(path);
  const [mount] = plan.private
    .filter(({ source }) => isInside(real, source))
    .sort((a, b) => b.source.length - a.source.length);
  if (!mount || !kindOf(real)) return undefined;
  const isShared = plan.shared.some((own) => isInside(own, mount.source) && isInside(real, own));
  return isShared ? undefined : { mount, subpath: relative(mount.source, real) };
}

export function privateMountsOf(
  { model, mounts }: { model: Model; mounts: MountPlan },
  service: ComposeService,
): PrivateMount[] {
  return (service.volumes ?? []).flatMap(
    (mount) => privatePlaceOf(mounts, hostPath(model, mount))?.mount ?? [],
  );
}

/** What a service mounts from the host, apart from a datastore's files, which change by themselves. */
export function mountedPaths(model: Model, plan: MountPlan, service: ComposeService): string[] {
  const { volumes: mounts = [], configs = [], secrets = [] } = service;
  const files = [
    ...configs.map(({ source }) => model.configs?.[source]?.file),
    ...secrets.map(({ source }) => model.secrets?.[source]?.file),
  ];
  return [...mounts.map((mount) => hostPath(model, mount)), ...files]
    .filter((path) => path !== undefined)
    .filter((path) => !privatePlaceOf(plan, path)?.mount.isDatastore);
}

/** Tells the user what the private stack can write to, although it is theirs. */
export function sharingWarnings(
  model: Model,
  services: string[],
  plan: MountPlan,
  root: string,
): string[] {
  return bindsOf(model)
    .filter(({ service, isWritable }) => isWritable && services.includes(service))
    .flatMap(({ service, source }) => {
      const paths = privatePlaceOf(plan, source)
        ? plan.shared.filter((path) => isInside(path, source))
        : [source];
      return paths.map((path) =>
        kindOf(path)
          ? `${service} can write to your own ${shownPath(root, path)}, as --share-mounts asks. Nothing there is read or restored.`
          : `${service} shares ${path} with this machine, because a socket or a device cannot be copied.`,
      );
    });
}

/** A path on the host, which may lie inside a mount, or else a mount's path in its container. */
function sharedPaths(given: string, binds: Bind[], root: string): string[] {
  const path = realPath(resolve(root, given.replace(/^~(?=\/|$)/, homedir())));
  if (binds.some(({ source }) => isInside(path, source))) return [path];
  const byTarget = binds.filter(({ target }) => target === resolve('/', given) && given[0] === '/');
  if (byTarget.length > 0) return byTarget.map(({ source }) => source);
  const choices = new Set(
    binds.filter(({ isWritable }) => isWritable).map(({ source }) => shownPath(root, source)),
  );
  throw new HecklerError(
    'unknown-mount',
    `--share-mounts names ${given}, which no service mounts.`,
    choices.size > 0
      ? `Choose from ${[...choices].join(', ')}, or a path inside one of them.`
      : 'Leave it out: the project has no writable bind mount.',
  );
}

function holdsDatastore({ definition, source, target }: Bind): boolean {
  if (kindOf(source) === 'file') return false;
  if (isPlaceForData(definition, target)) return true;
  try {
    return readdirSync(source).some((name) => SERVER_FILE.test(name) || name === 'appendonlydir');
  } catch {
    return false;
  }
}

/** Undefined for what is no ordinary file or folder. */
function kindOf(path: string): PrivateMount['kind'] | undefined {
  if (SYSTEM_FOLDER.test(path) && !SHARED_MEMORY.test(path)) return undefined;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return 'absent';
    if (stats.isDirectory()) return 'folder';
    return stats.isFile() ? 'file' : undefined;
  } catch {
    // A folder may belong to a container's user. The engine can still read it.
    return 'folder';
  }
}

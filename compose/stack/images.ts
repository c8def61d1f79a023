import { existsSync } from 'node:fs';
import type { ImageInspectInfo } from 'dockerode';
import { HecklerError } from '../../wire/errors';
import { lastLines } from '../../wire/last-lines';
import type { StackOptions } from '../../wire/stack';
import { unlessRefused, type Engine } from '../engine/api';
import { ensureSidecarImage } from '../image';
import { builderOf, imageOf } from '../override/service';
import { BUS_IMAGE } from '../override/sidecar';
import { BUS } from '../project/layout';
import { withCleanContexts } from './build-contexts';
import { thisHost } from './owner';
import type { PrivateCopy } from './private-copy';

const ROOT_LABEL = 'heckler.root';
const HOST_LABEL = 'heckler.host';

export const imageLabels = (root: string): Record<string, string> => ({
  [ROOT_LABEL]: root,
  [HOST_LABEL]: thisHost(),
});

export function inspectImage(engine: Engine, name?: string): Promise<ImageInspectInfo | undefined> {
  if (!name) return Promise.resolve(undefined);
  return engine.ask((client) => client.getImage(name).inspect()).catch(unlessRefused);
}

/** Workers take turns, so that all but the first find the cache full and get the same images. */
let turn: Promise<unknown> = Promise.resolve();

function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const done = turn.then(work);
  turn = done.catch(() => {});
  return done;
}

/** Those of the sidecars and the bus. */
export function provideOwnImages(copy: PrivateCopy, options: StackOptions): Promise<void> {
  return inTurn(async () => {
    await ensureSidecarImage(options.progress, options.signal);
    await pull(copy, [BUS], options);
  });
}

/** Builds and pulls what these services run. */
export function provideImages(
  copy: PrivateCopy,
  services: string[],
  options: StackOptions,
): Promise<void> {
  return inTurn(async () => {
    await build(copy, services, options);
    await pull(copy, services, options);
  });
}

async function build(copy: PrivateCopy, services: string[], options: StackOptions): Promise<void> {
  const built = [...new Set(services.flatMap((name) => builderOf(copy.wrapping, name) ?? []))];
  if (built.length === 0) return;
  options.progress("Building the app's images");
  const { ok, stdout, stderr } = await withCleanContexts(
    { root: options.root, model: copy.wrapping.model, services: built },
    (files) => copy.build(built, files, options.signal),
  );
  options.signal.throwIfAborted();
  if (ok) return;
  throw new HecklerError(
    'build-failed',
    "Compose could not build the app's images.",
    'Mend the build until `docker compose build` passes.',
    lastLines(`${stdout}\n${stderr}`, 30),
  );
}

async function pull(copy: PrivateCopy, services: string[], options: StackOptions): Promise<void> {
  const missing = new Map<string, string>();
  for (const service of services) {
    const image = service === BUS ? BUS_IMAGE : imageOf(copy.wrapping, service);
    if (image && !(await inspectImage(copy.engine, image))) missing.set(image, service);
  }
  if (missing.size === 0) return;
  const images = [...missing.keys()].join(', ');
  options.progress(`Pulling ${images}`);
  const { ok, stderr } = await copy.compose(['pull', '-q', ...missing.values()], options.signal);
  options.signal.throwIfAborted();
  if (ok) return;
  throw new HecklerError(
    'pull-failed',
    `Docker could not pull ${images}.`,
    "Check the image's name, your network and `docker login`.",
    lastLines(stderr),
  );
}

/**
 * Each project keeps its latest images, as its build cache. This removes those that they replaced,
 * and those of projects whose folder is gone. The engine refuses any that a container uses.
 */
export async function removeOldImages(engine: Engine, root: string): Promise<void> {
  const label = [ROOT_LABEL, `${HOST_LABEL}=${thisHost()}`];
  const images = await engine.ask((client) => client.listImages({ filters: { label } }));
  for (const { Id, RepoTags, Labels } of images) {
    const tags = (RepoTags ?? []).filter((tag) => !tag.startsWith('<none>'));
    const owner = Labels[ROOT_LABEL] ?? '';
    if (owner === root ? tags.length > 0 : existsSync(owner)) continue;
    for (const name of tags.length > 0 ? tags.filter((tag) => tag.startsWith('heckler-')) : [Id]) {
      await engine.ask((client) => client.getImage(name).remove()).catch(unlessRefused);
    }
  }
}

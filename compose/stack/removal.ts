import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContainerInfo, NetworkInspectInfo, VolumeInspectInfo } from 'dockerode';
import { privateFolder } from '../../host/private-folder';
import { unlessRefused, type Engine } from '../engine/api';
import { PROJECT_LABEL, removeContainer } from '../engine/containers';
import { isDead, OWNER_FILE, OWNER_LABEL } from './owner';
import { releaseProviders } from './providers';

interface Resources {
  containers: ContainerInfo[];
  networks: NetworkInspectInfo[];
  volumes: VolumeInspectInfo[];
}

/** Finds only what carries Heckler's own label, so nothing of the developer's can be removed. */
export async function resourcesOf(engine: Engine, project?: string): Promise<Resources> {
  const label = project ? [OWNER_LABEL, `${PROJECT_LABEL}=${project}`] : [OWNER_LABEL];
  const [containers, networks, { Volumes }] = await Promise.all([
    engine.ask((client) => client.listContainers({ all: true, filters: { label } })),
    engine.ask((client) => client.listNetworks({ filters: { label } })),
    engine.ask((client) => client.listVolumes({ filters: { label } })),
  ]);
  return { containers, networks, volumes: Volumes ?? [] };
}

/** Where a stack's generated files are. */
export const stackFolder = (root: string, project: string): string =>
  privateFolder(root, 'stacks', project);

/** Leaves a volume that a container still uses. */
export async function removeVolume(engine: Engine, name: string): Promise<void> {
  await engine.ask((client) => client.getVolume(name).remove()).catch(unlessRefused);
}

function removeNetwork(engine: Engine, id: string): Promise<void> {
  return engine.ask(async (client) => {
    const network = client.getNetwork(id);
    const { Containers: guests } = await network.inspect();
    for (const Container of Object.keys(guests ?? {})) {
      await network.disconnect({ Container, Force: true });
    }
    await network.remove();
  });
}

/** The container of a `pre_start` hook gets none of its service's labels, and stays if it fails. */
function hooksOf(engine: Engine, project: string): Promise<ContainerInfo[]> {
  const label = ['com.docker.compose.hook', `${PROJECT_LABEL}=${project}`];
  return engine.ask((client) => client.listContainers({ all: true, filters: { label } }));
}

const REMOVAL_LIMIT_MS = 60_000;

/** Removes a stack's containers, networks and volumes. Returns whether it had any. */
export async function removeStack(engine: Engine, project: string): Promise<boolean> {
  const deadline = Date.now() + REMOVAL_LIMIT_MS;
  // The engine may still be creating something for an interrupted Compose, so look until it is empty.
  for (let pass = 0; ; pass++) {
    const { containers, networks, volumes } = await resourcesOf(engine, project);
    containers.push(...(await hooksOf(engine, project)));
    const left = containers.length + networks.length + volumes.length;
    if (left === 0 || Date.now() > deadline) return pass > 0;
    if (pass > 0) await sleep(200);
    await Promise.all(containers.map(({ Id }) => removeContainer(engine, Id)));
    await Promise.all([
      ...networks.map(({ Id }) => removeNetwork(engine, Id).catch(unlessRefused)),
      ...volumes.map(({ Name }) => removeVolume(engine, Name)),
    ]);
  }
}

/** Comes after `removeStack`, and releases what only the folder knows of. */
export async function removeStackFolder(
  folder: string,
  say: (line: string) => void,
): Promise<void> {
  await releaseProviders(folder, say);
  await rm(folder, { recursive: true, force: true });
}

/** Removes the stacks of runs that were killed. */
export async function removeLeftovers(
  engine: Engine,
  root: string,
  progress: (line: string) => void,
): Promise<void> {
  const { containers, networks, volumes } = await resourcesOf(engine);
  const resources = [...containers, ...networks, ...volumes];
  const owners = new Map(
    resources.map(({ Labels }) => [Labels?.[PROJECT_LABEL], Labels?.[OWNER_LABEL]]),
  );
  for (const [project, owner] of owners) {
    if (!project || !owner || !(await isDead(engine, owner))) continue;
    progress(`Removing ${project}, which a killed run left behind`);
    await removeStack(engine, project);
  }
  for (const project of await readdir(stackFolder(root, '')).catch(() => [])) {
    const folder = stackFolder(root, project);
    const owner = await readFile(join(folder, OWNER_FILE), 'utf8').catch(() => '');
    if (await isDead(engine, owner)) await removeStackFolder(folder, progress);
  }
}

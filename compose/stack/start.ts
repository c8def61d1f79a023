import { randomBytes } from 'node:crypto';
import { HecklerError } from '../../wire/errors';
import type { Stack } from '../../wire/stack';
import { Engine } from '../engine/api';
import { sidecarImageTag } from '../image';
import { VALUE_PREFIX } from '../override/service';
import type { Wrapping } from '../override/wrapping';
import type { ComposeProject } from '../project/files';
import { layOut, requireService, type StackMember } from '../project/layout';
import { hasStaticAddress, type Model } from '../project/model';
import { planMounts, sharingWarnings } from '../project/private-mounts';
import { resolveProject } from '../project/resolve';
import { secretSourcesOf } from '../project/secret-sources';
import { refuseExternalVolumes } from '../project/storage';
import { refuseUnseenReach } from '../project/unseen-reach';
import { ComposeStack, type ComposeOptions } from './compose-stack';
import { imageLabels } from './images';
import { findKept, FREE_PORTS_LABEL, holdKept, KEPT_OWNER, keptIsBusy } from './kept';
import { keptName, stableName, uniqueName } from './names';
import { OWNER_LABEL, ownContainer, thisOwner } from './owner';
import { PrivateCopy } from './private-copy';
import { removeLeftovers, removeStack, removeStackFolder, stackFolder } from './removal';
import { fixedPortsOf } from './switchboard';

export function startComposeStack(options: ComposeOptions): Promise<Stack> {
  return start(options, false);
}

/** Starts the stack that later runs reuse, or brings it up to date. */
export async function keepStack(
  options: ComposeOptions,
): Promise<{ project: string; env: Record<string, string>; warnings: string[] }> {
  const stack = await start(options, true);
  await stack.stop();
  // It is printed, so it must not hold the app's secrets.
  const env = Object.fromEntries(
    Object.entries(stack.env).filter(([name]) => !name.startsWith(VALUE_PREFIX)),
  );
  return { project: keptName(options.root), env, warnings: stack.warnings };
}

/** Returns whether there was one. */
export async function removeKeptStack(
  root: string,
  progress: (line: string) => void,
): Promise<boolean> {
  const engine = await Engine.connect();
  const release = await holdKept(engine, root, thisOwner(await ownContainer(engine)));
  if (!release) throw keptIsBusy();
  try {
    await removeLeftovers(engine, root, progress);
    const existed = await removeStack(engine, keptName(root));
    await removeStackFolder(stackFolder(root, keptName(root)), progress);
    return existed;
  } finally {
    release();
  }
}

/** The wrapping of a project before any option has a say. */
export function plainWrapping(
  { root, shareMounts }: ComposeProject,
  model: Model,
  project: string,
  testService?: string,
): Wrapping {
  return {
    model,
    members: layOut(model, testService),
    mounts: planMounts(model, root, shareMounts),
    project,
    folder: stackFolder(root, project),
    labels: {},
    sidecarImage: sidecarImageTag(),
    imagePrefix: stableName(root),
    imageLabels: {},
    freePorts: false,
    blockOutside: false,
    standalone: true,
  };
}

async function start(options: ComposeOptions, keep: boolean): Promise<ComposeStack> {
  const { root, testService } = options;
  const { files, model } = await resolveProject(options);
  options.learnSecrets?.(secretSourcesOf(model));
  const plain = plainWrapping(options, model, uniqueName(root), testService);
  check(plain, options);
  const engine = await Engine.connect();
  await removeLeftovers(engine, root, options.progress);

  const container = await ownContainer(engine);
  const guest = container?.HostConfig.NetworkMode === 'host' ? undefined : container?.Id;
  const owner = thisOwner(container);
  const found = keep || options.reuseKept ? await findKept(engine, root) : undefined;
  const release = keep || found ? await holdKept(engine, root, owner) : undefined;
  if (keep && !release) throw keptIsBusy();
  const kept = release && found;
  const project = release ? keptName(root) : plain.project;
  const freePorts = kept && !keep ? kept.freePorts : options.freePorts;
  const isOwn = !release && guest === undefined;
  const isApart = isOwn && sharesNothing(plain, options);
  const mayShare = isApart || (isOwn && freePorts);
  const isSwitched = mayShare && (await options.switchboard?.open(plain.members)) === true;
  const hasPortsToSpare = isSwitched || freePorts || fixedPortsOf(plain.members).length === 0;
  const wrapping: Wrapping = {
    ...plain,
    project,
    folder: stackFolder(root, project),
    labels: release
      ? { [OWNER_LABEL]: KEPT_OWNER, [FREE_PORTS_LABEL]: String(freePorts) }
      : { [OWNER_LABEL]: owner },
    imageLabels: imageLabels(root),
    engine: await engine.traits(),
    // A guest publishes the declared ports on its own loopback, and leaves the host's alone.
    freePorts: freePorts || isSwitched || guest !== undefined,
    blockOutside: options.blockOutside,
    standalone: false,
  };
  const password = kept?.password || randomBytes(18).toString('hex');
  const copy = new PrivateCopy(engine, wrapping, password, options, files);
  const mayBeCopied = isApart && hasPortsToSpare;
  const terms = { guest, inherited: kept !== undefined, release, mayBeCopied };
  const switchboard = isSwitched ? options.switchboard : undefined;
  return new ComposeStack(copy, { ...options, freePorts, switchboard }, terms).start();
}

/** Whether two copies of the stack would have no file, volume, network or address in common. */
function sharesNothing({ model, members, mounts }: Wrapping, options: ComposeOptions): boolean {
  const { root, testService, allowExternalVolumes } = options;
  const services = [...members.map(({ service }) => service), testService ?? []].flat();
  const isApart = ({ definition }: StackMember): boolean =>
    !definition.provider &&
    !hasStaticAddress(definition) &&
    /^(service:.*|none|)$/.test(definition.network_mode ?? '') &&
    Object.keys(definition.networks ?? {}).every((key) => !model.networks[key]?.external);
  return (
    !allowExternalVolumes &&
    members.every(isApart) &&
    sharingWarnings(model, services, mounts, root).length === 0
  );
}

function check({ model, members }: Wrapping, options: ComposeOptions): void {
  for (const service of options.recreate) requireService(model, service, '--recreate');
  if (!members.some(({ sidecar }) => sidecar)) {
    throw new HecklerError(
      'nothing-to-wrap',
      'The project starts no service that can have a sidecar.',
      'If its services are under a profile, pass --profile.',
      members.map(({ service, unwrappable }) => `${service}: ${unwrappable}`).join('\n'),
    );
  }
  refuseUnseenReach(members, options.allowOutside ?? []);
  if (options.allowExternalVolumes) return;
  const services = new Set(members.map(({ service }) => service));
  if (options.testService) services.add(options.testService);
  refuseExternalVolumes(model, [...services]);
}

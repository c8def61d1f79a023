import { randomBytes } from 'node:crypto';
import { networkInterfaces } from 'node:os';
import type { Launch, LaunchOptions, Stack } from '../../wire/stack';
import { unlessRefused } from '../engine/api';
import { removeContainer } from '../engine/containers';
import { imageOf } from '../override/service';
import { declaredPorts } from '../project/model';
import { ApiRelay } from './api-relay';
import { inspectImage } from './images';
import type { PrivateCopy } from './private-copy';
import { addUrl, type Reach } from './reach';

export const LOOPBACK_API = { listenOn: '127.0.0.1', host: '127.0.0.1' };

/** Runs the test with `docker compose run`. It has no sidecar, so its requests are entry requests. */
export function launchAsService(
  copy: PrivateCopy,
  service: string,
  command: string[],
  variables: Record<string, string>,
  { replacesEntrypoint }: LaunchOptions = {},
): Launch {
  const { project, members } = copy.wrapping;
  const urls: Record<string, string> = {};
  for (const { service: host, definition } of members) {
    for (const port of declaredPorts(definition)) addUrl(urls, host, port, { host, port });
  }
  const names = Object.keys({ ...variables, ...urls }).filter((name) => !(name in copy.env));
  const container = `${project}-test-${randomBytes(4).toString('hex')}`;
  return {
    command: [
      ...['docker', ...copy.invocation.args, '--progress', 'quiet'],
      ...['run', '--rm', '--no-deps', '-T', '--name', container],
      ...names.flatMap((name) => ['--env', name]),
      ...(replacesEntrypoint
        ? [`--entrypoint=${command[0]}`, service, ...command.slice(1)]
        : [service, ...command]),
    ],
    env: { ...variables, ...copy.env, ...urls },
    cleanUp: () => removeContainer(copy.engine, container),
  };
}

/** As in Compose, a service's own entrypoint also cancels its image's command. */
export async function commandOfService(
  { engine, wrapping }: PrivateCopy,
  service: string,
): Promise<{ entrypoint: string[]; command: string[] }> {
  const { entrypoint, command } = wrapping.model.services[service] ?? {};
  const { Entrypoint, Cmd } =
    (await inspectImage(engine, imageOf(wrapping, service)))?.Config ?? {};
  const words = (value: unknown): string[] => [value ?? []].flat().map(String);
  return {
    entrypoint: words(entrypoint ?? Entrypoint),
    command: words(command ?? (entrypoint ? [] : Cmd)),
  };
}

/** An address of ours that the test's container can reach, and as little else as possible. */
export async function apiFor(
  copy: PrivateCopy,
  service: string,
  reach: Reach,
): Promise<Stack['api']> {
  const { engine, wrapping } = copy;
  const { model, project } = wrapping;
  const { networks = {}, network_mode: mode } = model.services[service] ?? {};
  if (mode === 'host') return LOOPBACK_API;
  const joined = mode?.replace(/^service:/, '') ?? '';
  const names = Object.keys(model.services[joined]?.networks ?? networks).map((key) =>
    model.networks[key]?.external ? model.networks[key].name : `${project}_${key}`,
  );
  const asGuest = await reach.join(names);
  if (asGuest) return { listenOn: asGuest.address, host: asGuest.address };

  if (wrapping.engine?.isRootless && names[0]) {
    const relay = new ApiRelay(copy, names[0]);
    return { listenOn: '127.0.0.1', host: relay.host, relay };
  }

  const ours = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  for (const name of mode === 'bridge' ? [mode] : names) {
    const network = await engine
      .ask((client) => client.getNetwork(name).inspect())
      .catch(unlessRefused);
    for (const { Subnet, Gateway } of network?.IPAM?.Config ?? []) {
      // The engine omits a gateway that it chose in a declared subnet: the subnet's first address.
      const address = Gateway ?? Subnet?.replace(/(\d+)\/\d+$/, (_, last) => `${Number(last) + 1}`);
      if (address && ours.some((own) => own.address === address)) {
        return { listenOn: address, host: address };
      }
    }
  }
  // The networks are inside a virtual machine, whose engine forwards this name to our loopback.
  return { listenOn: '127.0.0.1', host: 'host.docker.internal' };
}

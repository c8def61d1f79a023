import type { StackMember } from '../project/layout';
import { mapValues, type Attachment, type Port, type ComposeService } from '../project/model';
import { containerName, type Wrapping } from './wrapping';
import { REMOVE, Replace, type YamlFields } from './yaml';

const BRIDGE_NAME = 'com.docker.network.bridge.name';

export function privateNetworks({ model, project, labels, freeAddresses }: Wrapping): YamlFields {
  return mapValues(model.networks, (network, key) =>
    network.external
      ? undefined
      : {
          name: `${project}_${key}`,
          labels,
          ipam: freeAddresses && network.ipam?.config ? REMOVE : undefined,
          driver_opts: network.driver_opts?.[BRIDGE_NAME] && { [BRIDGE_NAME]: REMOVE },
        },
  );
}

/** Every name by which a member is reached in the developer's own stack, on one network. */
function namesOf({ model }: Wrapping, member: StackMember, network: string): string[] {
  const { container_name: container, hostname, networks } = member.definition;
  const names = [
    member.service,
    container ?? `${model.name}-${member.service}-${member.replica}`,
    ...(hostname ? [hostname] : []),
    ...(networks?.[network]?.aliases ?? []),
  ];
  return [...new Set(names)];
}

/** The networks of a service, for its sidecar or for itself. */
export function attachments(
  wrapping: Wrapping,
  service: ComposeService,
  member?: StackMember,
): Record<string, Attachment> {
  return mapValues(service.networks ?? {}, (attachment, network) => {
    // The developer's stack is there too, and a shared alias would take half of its traffic.
    if (wrapping.model.networks[network]?.external) return {};
    return {
      ...attachment,
      ...(member && { aliases: namesOf(wrapping, member, network) }),
      ...(wrapping.freeAddresses && { ipv4_address: undefined, ipv6_address: undefined }),
    };
  });
}

/**
 * On an external network, a service's name may lead to the developer's container. A link is a name
 * that only one container sees, and the engine's DNS tries links first.
 */
export function externalLinks(wrapping: Wrapping, service: ComposeService): string[] | undefined {
  const networks = Object.keys(service.networks ?? {});
  if (!networks.some((key) => wrapping.model.networks[key]?.external)) {
    return service.external_links;
  }
  const links = wrapping.members.flatMap((peer) => {
    const { sidecar, replica, definition } = peer;
    if (!sidecar || replica > 1) return [];
    return networks
      .filter((network) => network in (definition.networks ?? {}))
      .flatMap((network) => namesOf(wrapping, peer, network))
      .map((name) => `${containerName(wrapping, sidecar)}:${name}`);
  });
  return [...new Set([...links, ...(service.external_links ?? [])])];
}

/** `links`, pointed at the sidecars that now own the addresses. */
export function links({ members }: Wrapping, service: ComposeService): string[] | undefined {
  return service.links?.map((link) => {
    const [target, alias = target] = link.split(':');
    return `${members.find(({ name }) => name === target)?.sidecar ?? target}:${alias}`;
  });
}

export function ports(
  { freePorts }: Wrapping,
  { ports: declared }: ComposeService,
): Port[] | undefined {
  if (!freePorts || !declared) return declared;
  const free = declared.map(({ target, protocol }) => ({ target, protocol, host_ip: '127.0.0.1' }));
  return [...new Map(free.map((port) => [`${port.target}/${port.protocol}`, port])).values()];
}

/** The network settings of a service that has no sidecar. */
export function ownNetworking(
  wrapping: Wrapping,
  service: ComposeService,
  member?: StackMember,
): YamlFields {
  const networks = service.networks && attachments(wrapping, service, member);
  // Compose makes a service's name an alias on each of its networks, with no way to opt out.
  const isPrivate = ([key]: [string, unknown]): boolean => !wrapping.model.networks[key]?.external;
  const fields = {
    networks:
      networks && member
        ? Object.fromEntries(Object.entries(networks).filter(isPrivate))
        : networks,
    links: links(wrapping, service),
    external_links: externalLinks(wrapping, service),
    ports: ports(wrapping, service),
  };
  return mapValues(fields, (value) => value && new Replace(value));
}

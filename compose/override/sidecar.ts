import { BUS, type StackMember } from '../project/layout';
import { isTcp, type ComposeService } from '../project/model';
import { attachments, externalLinks, links, ports } from './networks';
import { containerName, type Wrapping } from './wrapping';
import { Variable, type YamlFields } from './yaml';

export const BUS_IMAGE = 'redis:7';
export const BUS_PORT = 6379;
export const BUS_PASSWORD = 'HECKLER_BUS_PASSWORD';

/** What belongs to a network namespace, and so moves from a service to its sidecar. */
export const MOVED = [
  ...['hostname', 'domainname', 'mac_address', 'extra_hosts', 'dns', 'dns_search', 'dns_opt'],
  ...['expose', 'ports', 'networks', 'links', 'external_links'],
];

/** The sysctls that belong to the network namespace, or the others. */
export function sysctls(service: ComposeService, ofNetwork: boolean): YamlFields | undefined {
  const chosen = Object.entries(service.sysctls ?? {}).filter(
    ([name]) => name.startsWith('net.') === ofNetwork,
  );
  return chosen.length > 0 ? Object.fromEntries(chosen) : undefined;
}

export function sidecarService(wrapping: Wrapping, member: StackMember, name: string): YamlFields {
  const { definition } = member;
  const sharesNetwork = Object.keys(definition.networks ?? {}).some((key) => {
    const { external, driver = 'bridge' } = wrapping.model.networks[key] ?? {};
    return external || driver !== 'bridge';
  });
  return {
    image: wrapping.sidecarImage,
    platform: wrapping.engine?.platform,
    pull_policy: 'never',
    container_name: containerName(wrapping, name),
    labels: wrapping.labels,
    cap_add: ['NET_ADMIN'],
    stop_grace_period: '1s',
    // Warnings and restarts are read from the log, whatever the engine's default driver.
    logging: { driver: 'json-file' },
    environment: {
      HECKLER_SIDECAR: member.name,
      HECKLER_SERVICE: member.service,
      HECKLER_BUS: `${containerName(wrapping, BUS)}:${BUS_PORT}`,
      [BUS_PASSWORD]: new Variable(BUS_PASSWORD),
      HECKLER_BLOCK_OUTSIDE: wrapping.blockOutside ? '1' : undefined,
      HECKLER_SHARES_NETWORK: sharesNetwork ? '1' : undefined,
      HECKLER_PORTS_FROM_INSIDE: portsFromInside(wrapping, definition),
    },
    healthcheck: wrapping.standalone
      ? { test: ['CMD', 'heckler-ready'], interval: '1s', retries: 60 }
      : { disable: true },
    ...Object.fromEntries(MOVED.map((field) => [field, definition[field]])),
    sysctls: sysctls(definition, true),
    ports: ports(wrapping, definition),
    networks: attachments(wrapping, definition, member),
    links: links(wrapping, definition),
    external_links: externalLinks(wrapping, definition),
  };
}

/** Rootless Podman dials a published port from inside the container's network namespace. */
function portsFromInside({ engine }: Wrapping, { ports = [] }: ComposeService): string | undefined {
  const published = ports.filter(isTcp).map(({ target }) => target);
  return (engine?.isPodman && engine.isRootless && published.join(',')) || undefined;
}

/** Redis joins the app's networks, so that those stay apart from each other. */
export function busService(wrapping: Wrapping): { service: YamlFields; networks: YamlFields } {
  const { model, members, labels, project } = wrapping;
  const joined = members.flatMap(({ definition }) => Object.keys(definition.networks ?? {}));
  // Only an ordinary bridge carries published ports. Address pools are few, so reuse one if we can.
  const publishes = joined.some((key) => {
    const { internal, external, driver = 'bridge' } = model.networks[key] ?? {};
    return !internal && !external && driver === 'bridge';
  });
  const networks = publishes ? {} : { [BUS]: { name: `${project}_${BUS}`, labels } };
  const password = new Variable(BUS_PASSWORD);
  // An engine may hold a tag for one platform only, so an image that the app shares is left to it.
  const sharing = members.find(({ definition }) => definition.image === BUS_IMAGE);
  const service = {
    image: BUS_IMAGE,
    platform: sharing ? sharing.definition.platform : wrapping.engine?.platform,
    container_name: containerName(wrapping, BUS),
    labels,
    command: [
      ...['redis-server', '--save', '', '--requirepass', password],
      // By default, Redis drops a subscriber that falls 32 MB behind.
      ...['--client-output-buffer-limit', 'pubsub 512mb 0 0'],
    ],
    environment: { [BUS_PASSWORD]: password },
    ports: [{ target: BUS_PORT, host_ip: '127.0.0.1' }],
    networks: [...new Set([...joined, ...Object.keys(networks)])],
  };
  return { service, networks };
}

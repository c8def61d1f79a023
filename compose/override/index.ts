import { BUS } from '../project/layout';
import { privateNetworks } from './networks';
import { hookChanges, replicaService, serviceChanges } from './service';
import { BUS_PASSWORD, busService, sidecarService } from './sidecar';
import { copierServices, privateVolumes } from './storage';
import type { Wrapping } from './wrapping';
import { toYaml, type YamlFields } from './yaml';

export interface Override {
  yaml: string;
  /** What the file leaves to Compose's environment, beside the bus's password. */
  variables: Record<string, string>;
}

/** The Compose file that, after the user's own, turns their stack into a private, wrapped one. */
export function overrideFor(wrapping: Wrapping): Override {
  const { model, members, project } = wrapping;
  const variables: Record<string, string> = {};
  const services: YamlFields = {};
  for (const [name, service] of Object.entries(model.services)) {
    const member = members.find((member) => member.name === name);
    services[name] = {
      ...serviceChanges(wrapping, name, member),
      ...hookChanges(wrapping, service, variables),
    };
  }
  for (const member of members) {
    if (member.replica > 1) services[member.name] = replicaService(wrapping, member, variables);
    if (member.sidecar) services[member.sidecar] = sidecarService(wrapping, member, member.sidecar);
  }
  const bus = busService(wrapping);
  const override = {
    name: project,
    services: { ...services, ...copierServices(wrapping), [BUS]: bus.service },
    networks: { ...privateNetworks(wrapping), ...bus.networks },
    volumes: privateVolumes(wrapping),
  };
  const comment = [
    `Written by Heckler. It goes after the app's own files, with \`-p ${project}\`.`,
    `It takes these from the environment: ${[BUS_PASSWORD, ...Object.keys(variables)].join(', ')}.`,
  ].join('\n');
  return { yaml: toYaml(override, comment), variables };
}

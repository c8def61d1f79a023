import { HecklerError } from '../../wire/errors';
import type { Model, ComposeService } from './model';

/** One container of the app. Each replica becomes a Compose service, to have its own sidecar. */
export interface StackMember {
  /** Its name in the private stack, and its sidecar's id. */
  name: string;
  /** The service that the user declared. */
  service: string;
  definition: ComposeService;
  /** From 1. */
  replica: number;
  /** The Compose service of its own sidecar. */
  sidecar?: string;
  /** Why it has none. */
  unwrappable?: string;
}

export const BUS = 'heckler-bus';

export function whyUnwrappable(service: ComposeService): string | undefined {
  const { network_mode: mode, runtime } = service;
  if (service.labels?.['heckler.wrap'] === 'false') return 'its label heckler.wrap is false';
  if (mode?.startsWith('service:')) {
    return `it shares the network of ${mode.slice('service:'.length)}, and counts as that service`;
  }
  if (mode) return `it has network_mode: ${mode}`;
  if (runtime && /runsc|gvisor|kata/.test(runtime)) return `its runtime ${runtime} is a sandbox`;
  return service.provider ? 'a provider runs it' : undefined;
}

/** What the private stack starts: the active services and what the test's service needs. */
export function layOut(model: Model, testService?: string): StackMember[] {
  const wanted = new Set(model.active);
  if (testService) wanted.add(requireService(model, testService, '--test-service'));
  for (const name of wanted) {
    for (const [other, { required }] of Object.entries(model.services[name]?.depends_on ?? {})) {
      if (required !== false) wanted.add(other);
    }
  }
  return Object.entries(model.services)
    .filter(([name]) => wanted.has(name) && name !== testService)
    .flatMap(([name, definition]) => membersOf(name, definition));
}

function membersOf(service: string, definition: ComposeService): StackMember[] {
  const replicas = definition.deploy?.replicas ?? definition.scale ?? 1;
  const unwrappable = whyUnwrappable(definition);
  if (unwrappable && replicas > 0) {
    return [{ name: service, service, definition, replica: 1, unwrappable }];
  }
  return Array.from({ length: replicas }, (_, index) => {
    const name = index === 0 ? service : `${service}--${index + 1}`;
    return { name, service, definition, replica: index + 1, sidecar: `heckler-sidecar-${name}` };
  });
}

export function requireService(model: Model, name: string, flag: string): string {
  if (Object.hasOwn(model.services, name)) return name;
  throw new HecklerError(
    'unknown-service',
    `${flag} names ${name}, which is no service of this project.`,
    `Choose from ${Object.keys(model.services).join(', ')}.`,
  );
}

/** The sidecar whose network a service is in: its own, or that of the service that it joins. */
export function sidecarAround(members: StackMember[], name: string): string | undefined {
  const member = members.find((member) => member.name === name);
  const joined = member?.definition.network_mode?.match(/^service:(.+)/)?.[1];
  return joined ? sidecarAround(members, joined) : member?.sidecar;
}
